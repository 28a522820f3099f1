"""`gtn-ed incidents` and `incidents()`: from what each article reports to one list."""
