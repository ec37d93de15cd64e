"""Holds off the screen saver as a player does, until it is ended: `film.py x11|gnome|kde|xfce|logind`."""

import ctypes
import signal
import sys

import dbus

kind = sys.argv[1]
if kind == "x11":
    x11 = ctypes.CDLL("libX11.so.6")
    x11.XOpenDisplay.restype = ctypes.c_void_p
    display = ctypes.c_void_p(x11.XOpenDisplay(None))
    ctypes.CDLL("libXss.so.1").XScreenSaverSuspend(display, 1)
    x11.XSync(display, 0)
else:
    name, path, method, signature, arguments = {
        "gnome": ("org.gnome.SessionManager", "/org/gnome/SessionManager", "Inhibit", "susu", ["film", 0, "", 8]),
        "kde": (
            "org.kde.Solid.PowerManagement.PolicyAgent",
            "/org/kde/Solid/PowerManagement/PolicyAgent",
            "AddInhibition",
            "uss",
            [4, "film", ""],
        ),
        "xfce": (
            "org.freedesktop.PowerManagement",
            "/org/freedesktop/PowerManagement/Inhibit",
            "Inhibit",
            "ss",
            ["film", ""],
        ),
        "logind": ("org.freedesktop.login1", "/org/freedesktop/login1", "Inhibit", "ssss", ["idle", "film", "", "block"]),
    }[kind]
    bus = dbus.SystemBus() if kind == "logind" else dbus.SessionBus()
    lock = bus.get_object(name, path).get_dbus_method(method)(*arguments, signature=signature)
print("playing", flush=True)
signal.pause()
