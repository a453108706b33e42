// Package domain holds the channel's rules: what a prompt is, how frames become
// prompts, what each receipt proves, and the state behind the bus. The queue and
// the turns are in the package ledger, and page tools in pagetools.
//
// It does no I/O, starts no goroutine, and has no clock, randomness or logger.
// A custom format needs only [NewFormat], [Thread] and a codec.
package domain
