"""Canvas and Moodle: their downloads and rosters come in, grades and feedback go out."""
