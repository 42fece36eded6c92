"""Which tenders need a close look. Scoring takes only NumPy; `algorithms` alone imports scikit-learn."""
