"""Groups of commands."""

import click


class ShowsByDefault(click.Group):
    """A group whose `show` command need not be named: `topics 12` stands for `topics show 12`."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        named = args and args[0] in (*self.commands, *ctx.help_option_names)
        return super().parse_args(ctx, args if named else ["show", *args])
