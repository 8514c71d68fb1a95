"""A problem set on paper: numbered versions with room for answers, and their solutions."""
