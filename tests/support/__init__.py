"""What the Python tests share."""

import gi

gi.require_version("GTensor", "1.0")
