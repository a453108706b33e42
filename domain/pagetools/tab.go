package pagetools

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
)

const (
	// tabGrace is how long a call waits for the tab that sent the prompt. No other page will do, so it is longer than reloadGrace.
	tabGrace    = 10 * time.Second
	maxAbsences = 256
	// maxAbsentNSBytes bounds what is kept of a tab that may never come back.
	maxAbsentNSBytes = 256
)

var errTabGone = errors.New("the tab that sent this prompt has been closed, or has left the app")

// absence records that a tab offered tools in a namespace, and has not offered them again since it left.
type absence struct {
	tab   domain.Tab
	ns    string
	since time.Time
}

func (o *offer) tab() domain.Tab { return domain.NewTab(o.page.origin, o.tabID) }

func (d *Directory) noteAbsence(left *offer) {
	if left.tabID == "" || len(left.NS) > maxAbsentNSBytes {
		return
	}
	d.endAbsence(left)
	d.absences = append(d.absences[max(0, len(d.absences)+1-maxAbsences):], absence{left.tab(), left.NS, left.leftAt})
}

func (d *Directory) endAbsence(back *offer) {
	d.absences = slices.DeleteFunc(d.absences, func(a absence) bool { return a.ns == back.NS && a.tab == back.tab() })
}

// keepToTab narrows the candidates to those of the call's tab. A tool that the tab does not have is left to the others.
// While the tab is away its tools fail, since another tab would show the wrong page, or have its work reloaded away.
func (d *Directory) keepToTab(call domain.ToolCall, candidates []Route) (kept []Route, retryUntil time.Time, err error) {
	if call.Tab == (domain.Tab{}) {
		return candidates, time.Time{}, nil
	}
	if own := slices.DeleteFunc(slices.Clone(candidates), func(r Route) bool { return r.offer.tab() != call.Tab }); len(own) > 0 {
		return own, time.Time{}, nil
	}
	for _, away := range d.absences {
		offersIt := func(r Route) bool { return r.offer.NS == away.ns }
		if away.tab != call.Tab || call.NS != away.ns && !slices.ContainsFunc(candidates, offersIt) {
			continue
		}
		err = errTabGone
		if len(candidates) > 0 {
			err = fmt.Errorf("%w. Other pages offer %.100q, but the user may be working in them. %s", err, call.Name, howToChoose(candidates))
		}
		return nil, away.since.Add(tabGrace), err
	}
	return candidates, time.Time{}, nil
}
