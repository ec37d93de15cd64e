"""A desktop's power manager, as far as programs speak to it: `services.py gnome|kde|xfce|logind`.

It prints the locks that it holds as a line of JSON, at the start and on each change.
"""

import itertools
import json
import os
import sys

import dbus
import dbus.service
from dbus.mainloop.glib import DBusGMainLoop
from gi.repository import GLib

DBusGMainLoop(set_as_default=True)
kind = sys.argv[1]
bus = dbus.SystemBus() if kind == "logind" else dbus.SessionBus()
cookies = itertools.count(1)
locks = {}


def report():
    print(json.dumps(list(locks.values())), flush=True)


def hold(who, what):
    cookie = next(cookies)
    locks[cookie] = {"who": who, "what": what}
    report()
    return cookie


def release(cookie):
    del locks[cookie]
    report()


def hold_while_connected(sender, who, what):
    cookie = hold(who, what)
    bus.watch_name_owner(sender, lambda owner: owner or release(cookie))
    return cookie


def has_lock(flags):
    return any(lock["what"] & flags for lock in locks.values())


class Gnome(dbus.service.Object):
    NAME = "org.gnome.SessionManager"
    PATH = "/org/gnome/SessionManager"

    @dbus.service.method(NAME, "susu", "u", sender_keyword="sender")
    def Inhibit(self, who, window, why, flags, sender):
        return hold_while_connected(sender, who, flags)

    @dbus.service.method(NAME, "u", "b")
    def IsInhibited(self, flags):
        return has_lock(flags)


class Kde(dbus.service.Object):
    NAME = "org.kde.Solid.PowerManagement.PolicyAgent"
    PATH = "/org/kde/Solid/PowerManagement/PolicyAgent"

    @dbus.service.method(NAME, "uss", "u", sender_keyword="sender")
    def AddInhibition(self, flags, who, why, sender):
        return hold_while_connected(sender, who, flags)

    @dbus.service.method(NAME, "u", "b")
    def HasInhibition(self, flags):
        return has_lock(flags)


class Xfce(dbus.service.Object):
    NAME = "org.freedesktop.PowerManagement"
    PATH = "/org/freedesktop/PowerManagement/Inhibit"

    @dbus.service.method(NAME + ".Inhibit", "ss", "u", sender_keyword="sender")
    def Inhibit(self, who, why, sender):
        return hold_while_connected(sender, who, 1)

    @dbus.service.method(NAME + ".Inhibit", "", "b")
    def HasInhibit(self):
        return has_lock(1)


class Logind(dbus.service.Object):
    NAME = "org.freedesktop.login1"
    PATH = "/org/freedesktop/login1"

    @dbus.service.method(NAME + ".Manager", "ssss", "h")
    def Inhibit(self, what, who, why, mode):
        cookie = hold(who, what)
        ours, theirs = os.pipe()
        GLib.io_add_watch(ours, GLib.IO_HUP, lambda *_: release(cookie))
        handle = dbus.types.UnixFd(theirs)
        os.close(theirs)
        return handle

    @dbus.service.method(NAME + ".Manager", "", "a(ssssuu)")
    def ListInhibitors(self):
        return [(lock["what"], lock["who"], "", "block", 0, 1) for lock in locks.values()]


Service = {"gnome": Gnome, "kde": Kde, "xfce": Xfce, "logind": Logind}[kind]
service = Service(dbus.service.BusName(Service.NAME, bus), Service.PATH)
report()
GLib.MainLoop().run()
