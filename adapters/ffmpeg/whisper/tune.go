package whisper

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"time"
)

const (
	// No further settings are compared after comparingTime, which keeps the whole short on a slow machine.
	comparingTime = 20 * time.Second
	// If ten seconds of speech take longer than slowTrial, typing is faster.
	slowTrial = 15 * time.Second
)

// timing is how long a trial took. perThread is its processor time for each thread: what it
// would take with free cores, which other programs hardly change, as they do the clock.
type timing struct{ clock, perThread time.Duration }

// beats reports whether one trial was faster. It compares processor time, or the clock's if that is about equal, as with a GPU.
func (t timing) beats(other timing) bool {
	clearlyLess := func(a, b time.Duration) bool { return a < b-max(b/10, 50*time.Millisecond) }
	return clearlyLess(t.perThread, other.perThread) || !clearlyLess(other.perThread, t.perThread) && clearlyLess(t.clock, other.clock)
}

// tune returns the fastest settings for this machine, and their speed.
func tune(ctx context.Context, settings Settings, say func(string, ...any)) (Tuning, error) {
	spoken := settings.Language
	settings.Language = "en" // that of the samples
	best, err := compare(ctx, settings, say)
	if err != nil {
		return Tuning{}, err
	}
	say("The sample says %q\nIt heard        %q", shortSampleWords, best.heard)

	settings.Tuning = best.Tuning
	switch spoken {
	case "en":
	case anyLanguage:
		settings.Language = spoken
	default: // only to see that the code is known, since a sample in the wrong language gives a wrong time
		inSpoken := settings
		inSpoken.Language = spoken
		if _, err := try(ctx, inSpoken, shortSample); err != nil {
			return Tuning{}, err
		}
	}
	ten, err := try(ctx, settings, tenSecondSample)
	if err != nil {
		return Tuning{}, err
	}
	say("With %s, ten seconds of speech will take about %.1f s.", ten.describe(), ten.clock.Seconds())
	switch free := ten.timing().perThread; {
	case ten.clock < slowTrial:
	case ten.clock > 2*free && !settings.hasOption(threadOptions):
		say("Other programs may have slowed that: the processor's own work was %.1f s for each thread.", free.Seconds())
	default:
		say("To be faster, choose a smaller --model, or get a whisper.cpp that is built for this processor or a GPU.")
	}
	settings.Tuning.TenSeconds = ten.clock.Round(time.Millisecond).Seconds()
	return settings.Tuning, nil
}

var (
	threadOptions = []string{"-t", "--threads"}
	flashOptions  = []string{"-fa", "--flash-attn", "-nfa", noFlashAttention}
)

func (s Settings) hasOption(names []string) bool {
	return slices.ContainsFunc(s.Options, func(option string) bool { return slices.Contains(names, option) })
}

// compare begins with settings that are slow nowhere, changes one at a time, and returns the best trial.
// It leaves alone what the user's options decide.
func compare(ctx context.Context, settings Settings, say func(string, ...any)) (*trial, error) {
	began, cores := time.Now(), runtime.GOMAXPROCS(0) // which heeds a container's limit
	threads := min(cores, 4)
	settings.Tuning = Tuning{Threads: threads, NoFlashAttention: !settings.hasOption(flashOptions)}
	best, err := try(ctx, settings, shortSample)
	if err != nil && settings.Tuning.NoFlashAttention { // whisper-cli before 1.8 does not know that option
		settings.Tuning.NoFlashAttention = false
		best, err = try(ctx, settings, shortSample)
	}
	if err != nil {
		return nil, err
	}
	report := func(t *trial) { say("%7.1f s with %s", t.clock.Seconds(), t.describe()) }
	report(best)

	var changes []func(*Tuning)
	for _, count := range []int{threads / 2, min(cores, 8)} {
		if count != 0 && count != threads && !settings.hasOption(threadOptions) {
			changes = append(changes, func(t *Tuning) { t.Threads = count })
		}
	}
	if settings.Tuning.NoFlashAttention {
		changes = append(changes, func(t *Tuning) { t.NoFlashAttention = false })
	}
	for _, change := range changes {
		if time.Since(began) > comparingTime {
			say("The other settings are not tried, since this machine is slow or busy.")
			break
		}
		changed := best.Settings
		change(&changed.Tuning)
		other, err := try(ctx, changed, shortSample)
		if err != nil {
			continue // not every GPU has flash attention; if the user interrupted, the last trial says so
		}
		report(other)
		if other.timing().beats(best.timing()) {
			best = other
		}
	}
	return best, nil
}

func (s Settings) describe() string {
	threads, flash := fmt.Sprint(s.Tuning.Threads, " threads"), "flash attention"
	switch {
	case s.hasOption(threadOptions):
		threads = "your threads"
	case s.Tuning.Threads == 1:
		threads = "1 thread"
	}
	switch {
	case s.hasOption(flashOptions):
		flash = "your choice of attention"
	case s.Tuning.NoFlashAttention:
		flash = "no flash attention"
	}
	return threads + " and " + flash
}
