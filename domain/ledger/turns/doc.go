// Package turns works out, from Claude Code's hook events, which message answers
// which prompt, when no answer is coming, and what the session is doing.
//
// Any event may be lost. So a message goes to a prompt only if the events that did
// come show that its turn held that prompt. If they do not, there is no answer.
//
// A prompt that the host has taken is in one of these states:
//
//	State          It is                                      It ends when
//	fetched        out of the inbox, in no known turn yet     the next event names a turn
//	in the turn    one of the open turn's members             the turn ends, or a stop is enforced
//	unconfirmed    a late member of a turn that has ended     the host falls idle, or begins another turn
//	job            waiting for work that its turn began       that work ends, and begins a turn
//
// A turn is open from its first event until Stop, StopFailure or Interrupt. It is
// halted if this server ended it, and its remaining tools are then denied.
package turns
