"""The lines that the laundry room's screen shows."""

import gettext


def free_notice(number, localedir):
    translation = gettext.translation("laundry", localedir, fallback=True)
    return translation.gettext("Machine {number} is free").format(number=number)
