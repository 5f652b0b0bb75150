package main

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/writ-policy/writ/adapters/keys"
	"github.com/writ-policy/writ/facts/value"
	kt "github.com/writ-policy/writ/policytests/tools/kerneltest"
)

const mcpOrders = `register: orders
actions:
  place:
    from: [new]
    to: placed
    schema: {type: object, required: [amount], additionalProperties: false, properties: {amount: {type: integer}}}
  label:
    from: [placed]
    schema: {type: object, properties: {key: {$ref: '#/$defs/text'}}, $defs: {text: {type: string}}}
  send for payment: {from: [placed], to: paid, role: clerk}
  observe: {via: till}
  lapse: {from: [placed], to: lapsed, due: 30d}
rules:
  - {id: limit, on: [place], require: input.body.amount <= 9000, message: too much}
  - {id: large, on: [place], effect: hold, require: input.body.amount <= 100, message: it is large}
`

const mcpSalaries = "register: salaries\nreaders: [hr]\nactions:\n  set: {to: known}\n"

func mcpFolder(t *testing.T) folder {
	f := folder{t, t.TempDir()}
	kt.Must(t, os.Mkdir(filepath.Join(f.dir, "policies"), 0o755))
	f.putPolicy("orders.yaml", mcpOrders)
	f.putPolicy("salaries.yaml", mcpSalaries)
	f.must("init")
	f.must("append", "--register", "salaries", "--key", "kim", "--action", "set", "--as", "payroll", "--set", "pay=7777")
	return f
}

func (f folder) putPolicy(name, text string) {
	kt.Must(f.t, os.WriteFile(filepath.Join(f.dir, "policies", name), []byte(text), 0o644))
}

// A toolUser is the official client, on a `writ mcp` process.
type toolUser struct {
	t *testing.T
	*sdk.ClientSession
}

func (f folder) mcp(env []string, args ...string) toolUser {
	cmd, _, log := f.command("", append([]string{"mcp"}, args...)...)
	cmd.Stdin, cmd.Stdout, cmd.Env = nil, nil, append(cmd.Env, env...)
	session, err := sdk.NewClient(&sdk.Implementation{Name: "test"}, nil).Connect(context.Background(), &sdk.CommandTransport{Command: cmd}, nil)
	if err != nil {
		f.t.Fatalf("%v: %s", err, log)
	}
	f.t.Cleanup(func() { kt.Must(f.t, session.Close()) })
	return toolUser{f.t, session}
}

func (u toolUser) has(want string) {
	u.t.Helper()
	var names []string
	for tool, err := range u.Tools(context.Background(), nil) {
		kt.Must(u.t, err)
		names = append(names, tool.Name)
	}
	if got := strings.Join(names, " "); got != want {
		u.t.Fatalf("the tools are %s, not %s", got, want)
	}
}

func (u toolUser) call(tool, arguments string, fails bool, want ...string) string {
	u.t.Helper()
	object, err := value.ParseObject([]byte(arguments))
	kt.Must(u.t, err)
	result, err := u.CallTool(context.Background(), &sdk.CallToolParams{Name: tool, Arguments: object})
	kt.Must(u.t, err)
	text := ""
	for _, content := range result.Content {
		text += content.(*sdk.TextContent).Text
	}
	for _, part := range want {
		if result.IsError != fails || !strings.Contains(text, part) {
			u.t.Fatalf("%s %s gives (an error: %v)\n%s\nand should have %q", tool, arguments, result.IsError, text, part)
		}
	}
	return text
}

func TestAnAgentWorksThroughTools(t *testing.T) {
	for _, through := range []string{"the store", "a server"} {
		t.Run(through, func(t *testing.T) {
			t.Parallel()
			f := mcpFolder(t)
			var env []string
			if through == "a server" {
				token := f.token("bot")
				server, err := f.serve()
				kt.Must(t, err)
				env = []string{"WRIT_STORE=" + server.url, "WRIT_TOKEN=" + token}
			}
			u := f.mcp(env, "--as", "bot")
			u.has("next orders_label orders_place queue salaries_set show")
			u.call("orders_place", `{"key": "../o1", "amount": 5}`, false, "pass orders/../o1 place by bot", "is now placed")
			u.call("orders_place", `{"key": "o2", "amount": 9001}`, true, "refuse", "limit: too much")
			u.call("orders_place", `{"key": "o2", "amount": 5, "actor": "owner"}`, true, "by bot", "'actor' not allowed")
			u.call("salaries_set", `{"key": "lee", "actor": "owner"}`, true, "cannot choose `actor`")
			u.call("salaries_set", `{"key": "lee", "pay": 1}`, false, "pass")
			u.call("orders_label", `{"key": "../o1", "body": {"kye": "red"}}`, true, `"kye" is not an argument`)
			u.call("orders_place", `{"amount": 5}`, true, "give `key`")
			u.call("orders_label", `{"key": "../o1", "body": {"key": "red"}}`, false, "pass")
			u.call("orders_label", `{"key": "../o1", "body": {"key": 1}}`, true, "expected string")

			held := u.call("orders_place", `{"key": "o2", "amount": 500}`, true, "hold", "large (hold): it is large", "repeat this call")
			u.call("queue", `{}`, false, `"amount":500`)
			_, answer, _ := strings.Cut(held, "writ answer ")
			f.must("answer", strings.Fields(answer)[0], "pass")
			u.call("orders_place", `{"key": "o2", "amount": 500}`, false, "lifted")

			u.call("show", `{}`, false, `"register":"orders"`)
			u.call("show", `{"register": "orders", "state": "placed"}`, false, `"key":"../o1"`, `"key":"o2"`)
			u.call("show", `{"register": "orders", "key": "../o1"}`, false, `"action":"place"`, `"body":{"key":"red"}`)
			u.call("show", `{"register": "orders", "stat": "placed"}`, true, "state")
			u.call("show", `{"register": "salaries", "key": "kim"}`, true, "not among the readers")
			u.call("next", `{"register": "orders", "key": "../o1"}`, false, "needs the role clerk, which bot")
			u.call("next", `{"register": "orders", "key": ".."}`, false, "does not exist yet")
			f.must("verify")
		})
	}
}

func TestToolsFollowThePolicyAndTheRoles(t *testing.T) {
	t.Parallel()
	f := mcpFolder(t)
	_, err := keys.Generate(filepath.Join(f.dir, "bot"))
	kt.Must(t, err)
	f.must("actor", "add", "bot", "--public-key", "bot.pub")
	u := f.mcp(nil, "--as", "bot", "--sign", "bot", "--register", "orders")
	u.call("orders_place", `{"key": "o1", "amount": 5}`, false, "pass")
	f.must("actor", "update", "bot", "--role", "clerk")
	u.call("orders_send_for_payment", `{"key": "o1"}`, false, "is now paid")

	f.putPolicy("orders.yaml", strings.Replace(mcpOrders, "  label:", "  send_for payment: {}\n  tag:", 1))
	f.must("ratify")
	// A client may keep the list, so another one asks.
	f.mcp(nil, "--as", "bot", "--sign", "bot", "--register", "orders").has(
		"next orders_place orders_send_for_payment_2acc3bc7 orders_send_for_payment_6bb17f6b orders_tag queue show")
	if _, err := u.CallTool(context.Background(), &sdk.CallToolParams{Name: "orders_label"}); err == nil {
		t.Error("a tool outlives its action")
	}
}

func TestToolsAreNotServedWhereNoCallCouldPass(t *testing.T) {
	t.Parallel()
	f := mcpFolder(t)
	_, err := keys.Generate(filepath.Join(f.dir, "stray"))
	kt.Must(t, err)
	for args, want := range map[string]string{
		"":                            "name the agent",
		"--as owner":                  "must sign",
		"--as owner --sign stray":     "not enrolled for owner",
		"--as bot --sign login":       "never signs with a person's login",
		"--as bot --register decrees": "none of the workspace's own",
		"--as bot --store nowhere.db": "nowhere.db",
	} {
		if code, output := f.run("", strings.Fields("mcp "+args)...); code != 2 || !strings.Contains(output, want) {
			t.Errorf("writ mcp %s exits %d: %s", args, code, output)
		}
	}
}

func TestPipedCallsAreAnsweredInOrder(t *testing.T) {
	t.Parallel()
	code, output := mcpFolder(t).run(`{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"pipe","version":"1"}}}
{"jsonrpc":"2.0","method":"notifications/initialized"}
{"jsonrpc":"2.0","id":
no JSON

{"id":9}
[]
{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"orders_place","arguments":{"key":"o1","amount":1}}}
{"jsonrpc":"2.0","id":3,"method":"tools/call","params":{"name":"orders_label","arguments":{"key":"o1","body":{}}}}
`, "mcp", "--as", "bot")
	if code != 0 || strings.Count(output, `"verdict":"pass"`) != 2 || strings.Count(output, `"code":-32700`) != 2 || strings.Count(output, `"code":-32600`) != 2 {
		t.Fatalf("exit %d: %s", code, output)
	}
}

func TestMCPClosesAGatedTaskThroughAServer(t *testing.T) {
	t.Parallel()
	f := folder{t, t.TempDir()}
	f.must("init", "--pack", "fleet")
	f.putPolicy("writ.yaml", "use: [fleet]\nsettings: {fleet: {gate: [git, status]}}\n")
	f.must("ratify")
	kt.Must(t, os.WriteFile(filepath.Join(f.dir, ".gitignore"), []byte("*\n"), 0o644))
	for _, args := range []string{"init", "-c user.name=a -c user.email=a@example.org commit --allow-empty -m first"} {
		git := exec.Command("git", strings.Fields(args)...)
		git.Dir = f.dir
		kt.Must(t, git.Run())
	}
	plain, observing := f.token("bot"), f.token("ci", "--via", "fleet")
	server, err := f.serve()
	kt.Must(t, err)
	claiming := func(name, token string) toolUser {
		u := f.mcp([]string{"WRIT_STORE=" + server.url, "WRIT_TOKEN=" + token}, "--as", name)
		u.call("tasks_create", `{"key": "`+name+`", "title": "Work"}`, false, "pass")
		u.call("tasks_claim", `{"key": "`+name+`"}`, false, "pass")
		return u
	}
	if said := claiming("bot", plain).call("tasks_close", `{"key": "bot"}`, true, "--via fleet"); strings.Contains(said, "tool tasks_close") {
		t.Errorf("the advice leads in a circle: %s", said)
	}
	u := claiming("ci", observing)
	u.call("tasks_close", `{"key": "ci", "force": true}`, true, `"force" is not an argument`)
	u.call("tasks_close", `{"key": "ci"}`, false, "is now closed") // a task that the tool had added on no commit would be held
}

func TestMCPGivesTheMailThatItMarksAsRead(t *testing.T) {
	t.Parallel()
	f := folder{t, t.TempDir()}
	f.must("init", "--pack", "fleet")
	u := f.mcp(nil, "--as", "bot")
	u.call("agents_start", `{"key": "bot"}`, false, "pass")
	f.must("fleet", "agent", "mail", "bot", "First", "--as", "ann")
	u.call("agents_read", `{"key": "bot"}`, false, "Mail from ann: First")
	f.must("fleet", "agent", "mail", "bot", "Second", "--as", "ann")
	other := f.mcp(nil, "--as", "other").call("agents_read", `{"key": "bot"}`, true, "own-mail")
	if own := u.call("agents_read", `{"key": "bot"}`, false, "Second"); strings.Contains(own, "First") || strings.Contains(other, "Second") {
		t.Errorf("its owner got %q, and another %q", own, other)
	}
}

func TestMCPLeavesOutWhatThePacksWouldAlwaysRefuse(t *testing.T) {
	t.Parallel()
	f := folder{t, t.TempDir()}
	f.must("init", "--pack", "fleet")
	f.putPolicy("writ.yaml", "use: [fleet, provenance]\n")
	f.must("ratify")
	_, err := keys.Generate(filepath.Join(f.dir, "bot"))
	kt.Must(t, err)
	f.must("actor", "add", "bot", "--public-key", "bot.pub")
	args := []string{"--as", "bot", "--sign", "bot", "--register", "loops", "--register", "effects"}
	f.mcp(nil, args...).has("effects_roll_back effects_validate next queue show")
	f.mcp(nil, "--as", "helper", "--register", "claims").has("claims_attach_defeater claims_derive claims_promote claims_record_warrant claims_supersede derive next queue show")
	if _, err := f.mcp(nil, "--as", "helper").CallTool(t.Context(), &sdk.CallToolParams{Name: "agents_halt"}); err == nil {
		t.Error("agents_halt is offered to one who is no operator")
	}
	f.must("actor", "update", "bot", "--role", "owner")
	f.mcp(nil, args...).has("effects_deny effects_roll_back effects_validate loops_arm loops_disband next queue show")
}
