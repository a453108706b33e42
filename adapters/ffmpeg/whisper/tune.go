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

// tune returns the fastest settings for this machine that hear what a full context hears, and their speed.
// Some builds give garbage with a shorter one, as those for Core ML are reported to:
// https://github.com/ggml-org/whisper.cpp/issues/2405
func tune(ctx context.Context, settings Settings, say func(string, ...any)) (Tuning, error) {
	spoken := settings.Language
	settings.Language = "en" // that of the samples
	full, err := tryFullContext(ctx, settings)
	if err != nil {
		return Tuning{}, err
	}
	best := compare(ctx, full, say)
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
	ten, err := confirm(ctx, settings, full.Tuning, say)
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
	ten.Tuning.TenSeconds = ten.clock.Round(time.Millisecond).Seconds()
	return ten.Tuning, nil
}

// confirm tries settings on the long sample. If they hear other words there than the safe ones do, it returns the trial of those.
func confirm(ctx context.Context, settings Settings, safe Tuning, say func(string, ...any)) (*trial, error) {
	chosen, err := try(ctx, settings, tenSecondSample)
	if err != nil || settings.Tuning == safe {
		return chosen, err
	}
	settings.Tuning = safe
	full, err := try(ctx, settings, tenSecondSample)
	if err != nil || chosen.agreesWith(full) {
		return chosen, err
	}
	say("In a longer sample, %s heard other words than a full context, so that is not used.", chosen.describe())
	return full, nil
}

var (
	threadOptions = []string{"-t", "--threads"}
	flashOptions  = []string{"-fa", "--flash-attn", "-nfa", noFlashAttention}
)

func (s Settings) hasOption(names []string) bool {
	return slices.ContainsFunc(s.Options, func(option string) bool { return slices.Contains(names, option) })
}

// tryFullContext runs the settings that are right everywhere. The words that they hear are the measure for all others.
func tryFullContext(ctx context.Context, settings Settings) (*trial, error) {
	threads := min(runtime.GOMAXPROCS(0), 4) // which heeds a container's limit
	settings.Tuning = Tuning{Threads: threads, NoFlashAttention: !settings.hasOption(flashOptions), FullContext: true}
	full, err := try(ctx, settings, shortSample)
	if err != nil && settings.Tuning.NoFlashAttention { // whisper-cli before 1.8 does not know that option
		settings.Tuning.NoFlashAttention = false
		return try(ctx, settings, shortSample)
	}
	return full, err
}

// compare changes one setting at a time, and returns the best trial. It leaves alone what the user's options decide.
func compare(ctx context.Context, full *trial, say func(string, ...any)) *trial {
	changes := []func(*Tuning){func(t *Tuning) { t.FullContext = false }}
	for _, count := range []int{full.Tuning.Threads / 2, min(runtime.GOMAXPROCS(0), 8)} {
		if count != 0 && count != full.Tuning.Threads && !full.hasOption(threadOptions) {
			changes = append(changes, func(t *Tuning) { t.Threads = count })
		}
	}
	if full.Tuning.NoFlashAttention {
		changes = append(changes, func(t *Tuning) { t.NoFlashAttention = false })
	}

	report := func(t *trial, remark string) { say("%7.1f s with %s%s", t.clock.Seconds(), t.describe(), remark) }
	report(full, "")
	best, began := full, time.Now()
	for _, change := range changes {
		if time.Since(began) > comparingTime {
			say("The other settings are not tried, since this machine is slow or busy.")
			break
		}
		changed := best.Settings
		change(&changed.Tuning)
		other, err := try(ctx, changed, shortSample)
		switch {
		case err != nil: // not every GPU has flash attention; if the user interrupted, the last trial says so
		case !other.agreesWith(full):
			report(other, ", which heard other words, and is not used")
		default:
			report(other, "")
			// A shorter context is less work, even where a short sample is too quick to show it.
			isShortened := other.Tuning.FullContext != best.Tuning.FullContext
			if isShortened || other.timing().beats(best.timing()) {
				best = other
			}
		}
	}
	return best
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
	if s.Tuning.FullContext {
		return threads + ", " + flash + " and a full context"
	}
	return threads + " and " + flash
}
