package app

import (
	"context"

	"go.uber.org/fx"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/worktree"
	"github.com/aiuiclaudechannel/aiui-claude-channel/app/internal/undo"
	"github.com/aiuiclaudechannel/aiui-claude-channel/app/internal/wiring"
)

// The most that is kept for undo, on disk and in memory.
const (
	copyBytes         = 256 << 20
	copyBytesInMemory = 64 << 20
)

var undoModule = fx.Options(fx.Provide(newUndoOptions), undo.Module)

func newUndoOptions(life *wiring.Lifetime, s *settings) undo.Options {
	options := undo.Options{Dir: s.Dir, Project: s.Project, Copies: s.copiesInMemory, CopyBytes: copyBytesInMemory, Log: s.Logger}
	onDisk := s.History != nil && !s.NoHistory
	if onDisk {
		options.Copies, options.CopyBytes = s.History.Copies(), copyBytes
	}
	if s.Project == nil {
		project := worktree.Open(s.Dir, !onDisk)
		options.Project = project
		life.Hook(nil, func(ctx context.Context) error {
			project.Close(ctx)
			return nil
		})
	}
	return options
}
