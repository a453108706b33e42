package destination

import "golang.org/x/sys/windows"

// errPortClosed is how a dial fails when nothing listens. Windows has a code of
// its own for that, and words the message in the user's language.
const errPortClosed = windows.WSAECONNREFUSED
