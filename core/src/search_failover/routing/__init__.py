"""Who is asked, in what order, and for how long."""
