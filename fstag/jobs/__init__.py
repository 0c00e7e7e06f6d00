"""What users do with spans: redaction, typed values, records and intents. Nothing here runs a model itself."""
