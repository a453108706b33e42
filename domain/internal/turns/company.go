package turns

import "slices"

// nobody stands for the sender of typed words, and of whatever is not known to be a sender's.
const nobody = ""

// input is something that went into a turn.
type input struct {
	sender string
	// cause tells another sender's page why it does not get the turn's last message.
	cause string
}

var typedWords = input{nobody, causePrivate}

// company says whose input a turn has held. It keeps the first two senders, since each sender differs from one of them.
type company []input

func (c company) with(inputs ...input) company {
	for _, added := range inputs {
		if len(c) < 2 && !slices.ContainsFunc(c, func(in input) bool { return in.sender == added.sender }) {
			c = append(slices.Clip(c), added)
		}
	}
	return c
}

// besides returns a cause if the turn has held anything that is not this sender's, and else "".
func (c company) besides(sender string) string {
	for _, in := range c {
		if in.sender != sender || in.sender == nobody {
			return in.cause
		}
	}
	return ""
}

// sole returns the one sender whose input the turn has held, or nobody.
func (c company) sole() string {
	if len(c) == 1 {
		return c[0].sender
	}
	return nobody
}
