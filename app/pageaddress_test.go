package app_test

import (
	"net/http"
	"testing"

	"github.com/coder/websocket"

	"github.com/aiuiclaudechannel/aiui-claude-channel/app"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/check"
)

const resetLink, maskedResetLink = "http://localhost:5173/reset?token=Xk9fQ2mZp7Lw4TbV", "http://localhost:5173/reset?token=•••"

func TestOnlyTheServerSaysWhichOriginAPromptIsFrom(t *testing.T) {
	r := start(t, app.Config{})
	const page = "http://localhost:5173"
	r.post("/prompt", `{"text":"a","meta":{"page_url":"`+resetLink+`"}}`, "Origin", page)
	meta := r.prompt().Meta
	check.Same(t, []string{meta["page_origin"], meta["page_url"]}, []string{page, maskedResetLink})
	check.Mentions(t, r.get("/prompts"), maskedResetLink)

	check.Mentions(t, r.post("/prompt", `{"text":"b","meta":{"page_origin":"`+page+`"}}`), "Bad Request", "reserved")
	r.post("/prompt", `{"text":"c"}`)
	check.Same(t, r.prompt().Meta["page_origin"], "")
}

func TestViewsAndToolsAreListedWithMaskedAddressesAndTheTrueOrigin(t *testing.T) {
	r := start(t, app.Config{})
	address := `"url":"` + resetLink + `","tab":{"url":"` + resetLink + `"}`
	for path, message := range map[string]string{
		"/session": `{"v":1,"type":"hello",` + address + `}`,
		"/tools":   `{"v":1,"type":"register","ns":"shop","origin":"http://forged","tools":[{"name":"cart"}],` + address + `}`,
	} {
		conn, _, err := websocket.Dial(t.Context(), r.URL()+path, &websocket.DialOptions{HTTPHeader: http.Header{"Origin": {"http://localhost:3000"}}}) //nolint:bodyclose // the socket owns it
		check.OK(t, err)
		defer conn.CloseNow() //nolint:errcheck // the test is over
		check.OK(t, conn.Write(t.Context(), websocket.MessageText, []byte(message)))
		_, _, err = conn.Read(t.Context())
		check.OK(t, err)
	}
	masked := `"url":"` + maskedResetLink + `","tab":{"url":"` + maskedResetLink + `"}`
	check.Mentions(t, r.get("/session/peers"), masked)
	check.Mentions(t, r.get("/console/tools"), `"origin":"http://localhost:3000",`+masked)
}
