package cli

import (
	"os"
	"runtime"
	"runtime/debug"
	"sync/atomic"
	"time"
)

// useOneProcessor keeps each message on the thread that read it. The server
// mostly waits, and waking a second thread costs more than the work that it
// would take over (prompt_p50_us and tool_p50_us in bench/).
func useOneProcessor() {
	if os.Getenv("GOMAXPROCS") == "" {
		runtime.GOMAXPROCS(1)
	}
}

// returnMemoryWhenQuiet hands the system what a burst of work left behind,
// which the runtime alone takes minutes to do (bench/soak). Each garbage
// collection puts it off, so a busy server is not disturbed and an idle one has no timer.
func returnMemoryWhenQuiet() {
	const quiet, worthwhile = 2 * time.Second, 6 << 20
	var handled atomic.Uint32
	timer := time.AfterFunc(quiet, func() {
		var stats runtime.MemStats
		runtime.ReadMemStats(&stats)
		// Collections that this timer forced must not set it off again.
		if unforced := stats.NumGC - stats.NumForcedGC; unforced != handled.Swap(unforced) && stats.HeapSys-stats.HeapReleased > worthwhile {
			runtime.GC() // pooled buffers outlast one collection
			debug.FreeOSMemory()
		}
	})
	var collected func(struct{})
	collected = func(struct{}) {
		timer.Reset(quiet)
		runtime.AddCleanup(new(*byte), collected, struct{}{})
	}
	collected(struct{}{})
}
