# The admin then tells the time as the chat does.
DATETIME_FORMAT, TIME_FORMAT = "j M Y, H:i", "H:i"
