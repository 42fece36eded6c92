"""The API and the portal as one Flask application (`app`), and the server that runs it (`server`)."""
