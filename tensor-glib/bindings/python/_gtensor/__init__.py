"""What the GTensor override and the `gtensor` package share. Nothing here is public.

These modules are loaded while `gi.repository.GTensor` is, so none imports that at its top, and
none makes an instance on import: it would miss the override's classes.
"""

import gi

gi.require_version("GTensor", "1.0")
