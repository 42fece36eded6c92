"""A module for each part of the portal. Pages parse, call the service and present."""
