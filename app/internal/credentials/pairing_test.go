package credentials

import (
	"testing"
	"testing/synctest"
	"time"

	"go.uber.org/zap"

	"github.com/aiuiclaudechannel/aiui-claude-channel/app/internal/prompts"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/check"
)

func TestACodeIsGoodForAMinute(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		keyring := newKeyring(Options{Send: "s", Approve: "a", Log: zap.NewNop()}, &prompts.Dispatcher{})
		page := domain.Sender{Origin: "http://localhost"}
		newCode := func() string { return check.Must(keyring.NewCode(page.Origin, false)) }
		inTime, late := newCode(), newCode()
		time.Sleep(time.Minute)
		_, err := keyring.Redeem(inTime, page)
		check.OK(t, err)
		time.Sleep(time.Second)
		_, err = keyring.Redeem(late, page)
		check.Mentions(t, err, "over a minute old")
	})
}
