package hooks

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"syscall"

	"github.com/tailscale/hujson"

	"github.com/writ-policy/writ/facts/value"
)

// hostTimeout is how long a host is told to wait, in seconds. The hook gives up, and blocks the call, well before.
const hostTimeout = 10

// The JSON settings of a host are edited as a syntax tree, so the user's order, spacing and comments stay.

// entry is what goes into the list of a host's event.
func (h Host) entry(command string) string {
	quoted := value.AppendString(nil, command)
	switch h {
	case Cursor:
		return fmt.Sprintf(`{"command": %s, "timeout": %d, "failClosed": true}`, quoted, hostTimeout)
	case Gemini:
		return fmt.Sprintf(`{"matcher": ".*", "hooks": [{"type": "command", "command": %s, "timeout": %d, "env": %s}]}`,
			quoted, hostTimeout*1000, handedOn())
	}
	return fmt.Sprintf(`{"matcher": "*", "hooks": [{"type": "command", "command": %s, "timeout": %d, "onFailure": "block"}]}`,
		quoted, hostTimeout)
}

// handedOn has Gemini CLI give the hook Writ's variables, which it strips in a GitHub job or when told to redact.
func handedOn() string {
	var members []string
	for _, name := range []string{AgentVariable, WorktreeVariable, "WRIT_STORE", "WRIT_TOKEN", "WRIT_KEY", "XDG_CONFIG_HOME"} {
		members = append(members, fmt.Sprintf(`"%s": "${%[1]s:-}"`, name))
	}
	return "{" + strings.Join(members, ", ") + "}"
}

func (h Host) emptySettings() string {
	if h == Cursor {
		return "{\n  \"version\": 1\n}\n"
	}
	return "{\n}\n"
}

func (in Installation) withHook(text, command string) (string, error) {
	h := in.Host
	if strings.TrimSpace(text) == "" {
		text = h.emptySettings()
	}
	root, list, err := h.eventList(text)
	if err != nil {
		return "", err
	}
	entry, err := hujson.Parse([]byte(h.entry(command)))
	if err != nil {
		return "", err
	}
	if slices.ContainsFunc(list.Elements, func(e hujson.Value) bool { return sameJSON(e, entry) }) {
		return text, nil
	}
	in.removeFrom(list)
	entry.BeforeExtra = indent(3)
	list.Elements = append(list.Elements, entry)
	object := root.Value.(*hujson.Object)
	if h == Cursor && root.Find("/version") == nil {
		member(object, "version", 1, hujson.Int(1))
	}
	return root.String(), nil
}

func (in Installation) withoutHook(text string) (string, error) {
	h := in.Host
	if strings.TrimSpace(text) == "" {
		return text, nil
	}
	root, list, err := h.eventList(text)
	if err != nil || !in.removeFrom(list) {
		return text, err
	}
	hooks := root.Find("/hooks").Value.(*hujson.Object)
	if len(list.Elements) == 0 {
		drop(hooks, h.event())
		if len(hooks.Members) == 0 {
			drop(root.Value.(*hujson.Object), "hooks")
		}
	}
	if text = root.String(); text == h.emptySettings() {
		return "", nil
	}
	return text, nil
}

// eventList finds hooks.EVENT, and makes it if it is absent.
func (h Host) eventList(text string) (*hujson.Value, *hujson.Array, error) {
	root, err := hujson.Parse([]byte(text))
	if err != nil {
		return nil, nil, fmt.Errorf("it is not JSON, so mend it first: %w", err)
	}
	settings, isObject := root.Value.(*hujson.Object)
	if !isObject {
		return nil, nil, errors.New("it is not a JSON object")
	}
	hooks, isObject := member(settings, "hooks", 1, &hujson.Object{AfterExtra: indent(1)}).(*hujson.Object)
	if !isObject {
		return nil, nil, errors.New(`its "hooks" is not an object`)
	}
	list, isList := member(hooks, h.event(), 2, &hujson.Array{AfterExtra: indent(2)}).(*hujson.Array)
	if !isList {
		return nil, nil, fmt.Errorf(`its "hooks.%s" is not a list`, h.event())
	}
	return &root, list, nil
}

// removeFrom takes Writ's hook out of a list, and with it a group that held nothing else.
func (in Installation) removeFrom(list *hujson.Array) (found bool) {
	list.Elements = slices.DeleteFunc(list.Elements, func(entry hujson.Value) bool {
		isOurs := in.isOurs(entry)
		if group := entry.Find("/hooks"); group != nil {
			if inner, isList := group.Value.(*hujson.Array); isList && in.removeFrom(inner) {
				found, isOurs = true, len(inner.Elements) == 0
			}
		}
		found = found || isOurs
		return isOurs
	})
	return found
}

// isOurs knows the hook by its arguments, since the program may have been moved or renamed.
func (in Installation) isOurs(entry hujson.Value) bool {
	command := entry.Find("/command")
	if command == nil {
		return false
	}
	literal, _ := command.Value.(hujson.Literal)
	line := literal.String()
	return in.Host.isHook(line) && (!in.Beside || finds(line) == (in.Program == ""))
}

func (h Host) isHook(line string) bool {
	line = "/" + line + " "
	return slices.ContainsFunc([]string{" hook %s --workspace ", " hook %s " + findFlag + " ", "/writ hook %s "},
		func(form string) bool { return strings.Contains(line, fmt.Sprintf(form, h)) })
}

func finds(line string) bool { return strings.Contains(line+" ", " "+findFlag+" ") }

// hostSettings is what Writ reads of a host's settings file.
type hostSettings struct {
	Hooks       map[string]any `json:"hooks"`
	AllOff      *bool          `json:"disableAllHooks"`
	HooksConfig struct {
		Enabled  *bool    `json:"enabled"`
		Disabled []string `json:"disabled"`
	} `json:"hooksConfig"`
	Security struct {
		FolderTrust struct {
			Enabled *bool `json:"enabled"`
		} `json:"folderTrust"`
	} `json:"security"`
}

// readJSON takes comments and trailing commas. It leaves the target as it is if there is no such file.
func readJSON(file string, target any) error {
	text, err := os.ReadFile(file)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) || err == nil && len(bytes.TrimSpace(text)) == 0 {
		return nil
	}
	if err == nil {
		text, err = hujson.Standardize(bytes.TrimPrefix(text, []byte("\uFEFF")))
	}
	if err == nil {
		err = json.Unmarshal(text, target)
	}
	if err != nil {
		return fmt.Errorf("%s cannot be read: %w", file, err)
	}
	return nil
}

// ReadSettings reads a host's settings, which may have comments. An absent file leaves target as it is.
func ReadSettings(file string, target any) error { return readJSON(file, target) }

// An installedHook is Writ's command in a settings file, with its place in the list of the event, as "GROUP:HOOK".
type installedHook struct {
	command, place string
	// matcher picks the tools that it is asked about, and isAsync says that the host does not wait for its answer.
	matcher string
	isAsync bool
}

func (h Host) hooksIn(s hostSettings) (found []installedHook) {
	groups, _ := s.Hooks[h.event()].([]any)
	for i, group := range groups {
		members, _ := group.(map[string]any)
		matcher, _ := members["matcher"].(string)
		entries, isGroup := members["hooks"].([]any)
		if !isGroup {
			entries = []any{group}
		}
		for j, entry := range entries {
			members, _ := entry.(map[string]any)
			if command, _ := members["command"].(string); h.isHook(command) {
				found = append(found, installedHook{command, fmt.Sprintf("%d:%d", i, j), matcher, members["async"] == true})
			}
		}
	}
	return found
}

// member returns an object's member, which it first adds if it is absent. Of a repeated name the last counts.
func member(object *hujson.Object, name string, depth int, absent hujson.ValueTrimmed) hujson.ValueTrimmed {
	for _, m := range slices.Backward(object.Members) {
		if m.Name.Value.(hujson.Literal).String() == name {
			return m.Value.Value
		}
	}
	object.Members = append(object.Members, hujson.ObjectMember{
		Name:  hujson.Value{BeforeExtra: indent(depth), Value: hujson.String(name)},
		Value: hujson.Value{BeforeExtra: hujson.Extra(" "), Value: absent},
	})
	return absent
}

func drop(object *hujson.Object, name string) {
	object.Members = slices.DeleteFunc(object.Members, func(m hujson.ObjectMember) bool {
		return m.Name.Value.(hujson.Literal).String() == name
	})
	// Anything after the last value makes the printer write a trailing comma, which JSON does not allow.
	if n := len(object.Members); n > 0 && len(strings.TrimSpace(string(object.Members[n-1].Value.AfterExtra))) == 0 {
		object.Members[n-1].Value.AfterExtra = nil
	}
}

func indent(depth int) hujson.Extra { return hujson.Extra("\n" + strings.Repeat("  ", depth)) }

func sameJSON(a, b hujson.Value) bool {
	a, b = a.Clone(), b.Clone()
	a.Minimize()
	b.Minimize()
	first, err := value.Parse(a.Pack())
	second, _ := value.Parse(b.Pack())
	return err == nil && value.Equal(first, second)
}
