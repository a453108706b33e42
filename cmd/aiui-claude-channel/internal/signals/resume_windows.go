package signals

import "time"

// WatchResumes returns nil, since Windows has no job control.
func WatchResumes() (last func() time.Time) { return nil }
