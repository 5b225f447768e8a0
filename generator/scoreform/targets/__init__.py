"""What a program is compiled into."""
