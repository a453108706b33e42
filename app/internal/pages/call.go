package pages

import (
	"context"
	"errors"
	"fmt"
	"time"

	"go.uber.org/zap"

	"github.com/aiuiclaudechannel/aiui-claude-channel/app/internal/ids"
	"github.com/aiuiclaudechannel/aiui-claude-channel/app/internal/media"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/pagetools"
)

const (
	defaultCallTimeout = time.Minute
	maxCallTimeout     = 10 * time.Minute
)

type outcome struct {
	content []domain.Content
	err     error
}

// Call runs a tool in a page. Its errors are worded for the model.
func (t *Tools) Call(ctx context.Context, call domain.ToolCall) ([]domain.Content, error) {
	id, began := ids.New(), time.Now()
	call.Tab = t.workingTab()
	content, err := t.run(ctx, id, call, began)
	for i := 0; err == nil && i < len(content); i++ {
		if content[i].Type == "image" {
			content[i], err = media.FitImage(ctx, content[i])
		}
		if err != nil && len(content) > 1 { // the tool has run, so its other blocks must not be lost
			content[i], err = domain.Content{Type: "text", Text: fmt.Sprintf("[An image was left out: %v]", err)}, nil
		}
	}
	fields := []zap.Field{zap.String("call", id), zap.String("tool", call.Name[:min(len(call.Name), 200)]), zap.Duration("took", time.Since(began))}
	if err != nil {
		t.log.Warn("page tool failed", append(fields, zap.String("error", fmt.Sprintf("%.500s", err)))...)
		return nil, err
	}
	t.log.Info("page tool answered", fields...)
	return content, nil
}

func (t *Tools) run(ctx context.Context, id string, call domain.ToolCall, began time.Time) ([]domain.Content, error) {
	timeout := min(call.Timeout, maxCallTimeout)
	if timeout <= 0 {
		timeout = defaultCallTimeout
	}
	deadline, done := began.Add(timeout), make(chan outcome, 1)
	route, err := t.send(ctx, id, call, deadline, done)
	if err != nil {
		return nil, err
	}
	timer := time.NewTimer(time.Until(deadline))
	defer timer.Stop()
	select {
	case result := <-done:
		return result.content, result.err
	case <-timer.C:
		err = fmt.Errorf("timed out: the page did not answer within %v, and was told to stop; the call may have run", timeout)
	case <-ctx.Done():
		err = errors.New("the call was cancelled")
	}
	t.locked(func() { t.directory.Cancel(route, id) })
	return nil, err
}

// send hands the call to its page, waiting for one that is reloading.
func (t *Tools) send(ctx context.Context, id string, call domain.ToolCall, deadline time.Time, done chan<- outcome) (route pagetools.Route, err error) {
	for ctx.Err() == nil {
		var retryUntil time.Time
		var revised <-chan struct{}
		t.locked(func() {
			route, retryUntil, err = t.directory.Route(call, time.Now())
			revised = t.revised
		})
		if err != nil {
			wait := min(time.Until(retryUntil), time.Until(deadline))
			if wait <= 0 {
				return route, err
			}
			select {
			case <-revised:
			case <-time.After(wait):
			case <-ctx.Done():
			}
			continue
		}
		if err := route.Check(call.Args); err != nil {
			return route, err
		}
		sent := false
		t.locked(func() {
			sent = t.directory.Call(route, id, call.Args, func(content []domain.Content, err error) { done <- outcome{content, err} })
		})
		if sent {
			return route, nil
		}
	}
	return route, errors.New("the call was cancelled")
}
