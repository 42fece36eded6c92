"""Saved searches: finding what is new for each, and writing it as mail, Atom and iCalendar."""
