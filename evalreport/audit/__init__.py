"""The ledger, the registration status and verification."""
