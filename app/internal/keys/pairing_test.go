package keys

import (
	"net/http/httptest"
	"strings"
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
		keyring, feature := newFeature(Options{Send: "s", Approve: "a", Log: zap.NewNop()}, &prompts.Dispatcher{})
		newCode := func() string {
			answer := httptest.NewRecorder()
			check.OK(t, feature.Routes[0].Serve(answer, httptest.NewRequest("POST", "/pair/codes", strings.NewReader(`{"origin":"http://localhost"}`))))
			var body struct {
				Code string `json:"code"`
			}
			check.OK(t, domain.DecodeJSON(answer.Body.Bytes(), &body))
			return body.Code
		}
		inTime, late := newCode(), newCode()
		time.Sleep(time.Minute)
		_, _, err := keyring.redeem(inTime, "http://localhost")
		check.OK(t, err)
		time.Sleep(time.Second)
		_, _, err = keyring.redeem(late, "http://localhost")
		check.Mentions(t, err, "over a minute old")
	})
}
