"""Reading what the instructor gives: downloads, rosters and spreadsheets."""
