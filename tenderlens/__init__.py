"""Search and recommendations for public tenders. `tenderlens.service.Tenderlens` is the Python interface."""
