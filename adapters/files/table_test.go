package files

import (
	"fmt"
	"strings"
	"testing"

	"github.com/writ-policy/writ/facts"
	"github.com/writ-policy/writ/facts/value"
)

var tableExamples = []example{
	{"", ""},
	{"key,action\n", ""},
	{"key;action;cost\nk;a;35,5", `2:k/a{"cost":35.5}`},
	{"key\taction\ttags\tsize\nk\ta\t[\"x\"]\t 5\" ", `2:k/a{"size":"5\"","tags":["x"]}`},
	{"sep=;\r\nkey;action\r\nk,1;a", "3:k,1/a{}"},
	{"key,action\rk,a\rj,b\r", "2:k/a{} 3:j/b{}"},
	{"The \"board\",,,\nExported,today,,\n\n,,,\n Key , ACTION ,Due Date,,\n,,,\n k , a , soon ,,\n", `7:k/a{"due_date":"soon"}`},
	{"key,action,a,b\nk,a, \" x,\"\"\n\", y \nj,b,,", `2:k/a{"a":" x,\"\n","b":"y"} 4:j/b{}`},
	{"key,action\nk,a\nkey,action\nj,b", "2:k/a{} 4:j/b{}"},
	{"key,action,signed,after\nk,a,true,1", `2:k/a{"after":"1","signed":"true"}`},
	{"k,a\nkey,action\nj,b", "f.csv:1: this row looks like data, but the header is on line 2…"},
	{"key,action\nk,a\nkey,action,n\nj,b,1", "f.csv:1: this row and line 3 both look like a header…"},
	{"key,n\nk,9\n\nkey,action,n\nj,b,1", "f.csv:1: this row and line 4 both look like a header…"},
	{"k,a,\nkey,action,note\nj,b,x", "f.csv:1: this row looks like data, but the header is on line 2…"},
	{"Title\nkey,step\nk,a", `f.csv:2: the header has no column "action"; name one with --map action=COLUMN…`},
	{"key,action,Key,KEY\nk,a,1,2", `2:k/a{"KEY":"2","Key":"1"}`},
	{"key,action,key\nk,a,j", `f.csv:1: the column "key" is repeated…`},
	{"key,action,x,x\nk,a,1,2", `f.csv:1: the column "x" is repeated…`},
	{"key,action,Tags,Tags,tags\nk,a,\"x, y\",,z\nj,a,,,", `2:k/a{"tags":["x, y","z"]} 3:j/a{}`},
	{"key,action,tags\nk,a,bug\nj,a,bug;ui", `2:k/a{"tags":["bug"]} f.csv:3: column "tags": "bug;ui" is not what the schema asks for…`},
	{"key,action,cost,Cost\nk,a,1,2", `f.csv:2: two columns give the field "cost"…`},
	{"key,action,cost\nk,a,35,5", "f.csv:2: the row has 4 cells and the header 3…"},
	{"key,action,cost\n\nk,a", "f.csv:3: the row has 2 cells and the header 3…"},
	{",key,action\n0,k,a", `f.csv:2: column 1 holds "0" but has no name…`},
	{"key,action\nk,\"a\nj,b\n", "f.csv:2: a quote is left open…"},
	{"key,action\nk,caf\xe9", "f.csv:2: the text is not valid UTF-8…"},
	{"key;action;cost\nk;a;1.234", `f.csv:2: column "cost": 1.234 could have a decimal mark or a thousands separator; write 1234 or 1.2340`},
	{"key\taction\tcost\nk\ta\t1.234\nk\ta\t1,5", `2:k/a{"cost":1.234} f.csv:3: column "cost": 1,5 shows a decimal comma in use…`},
	{"key\taction\tcost\nk\ta\t1,5\nk\ta\t1.234", `2:k/a{"cost":1.5} f.csv:3: column "cost": 1.234 could have…`},
	{"key\taction\tcost\tday\nk\ta\t1.234\t3.1.2027", `f.csv:2: column "cost": 1.234 could have…`},
	{"key\taction\tcost\tday\nk\ta\t1.234\t\nk\ta\t2\t03.01.2027 09:15", `2:k/a{"cost":1.234} f.csv:3: 03.01.2027 09:15 suggests a decimal comma, so an earlier 1.234…`},
	{"key,action,at\nk,a,01/02/2024", `f.csv:2: the time "01/02/2024" could have the day or the month first; write it as 2027-01-31…`},
}

func TestTables(t *testing.T) { check(t, "f.csv", typed, tableExamples) }

func TestTheHeaderIsTheRowThatFitsTheSchema(t *testing.T) {
	opt := typed
	opt.Defaults.Key, opt.Defaults.Action = "k", "a"
	const rows = "Due date;Payee;Purpose;Cost\n1.2.2027;Ada;rent;-7,5\n"
	const want = `:k/a{"Payee":"Ada","Purpose":"rent","cost":-7.5,"due_date":"1.2.2027"}`
	check(t, "f.csv", opt, []example{
		{"Account;0001\nBalance;410,25\n\n" + rows, "5" + want},
		{"Account;0001\r\nBalance;410,25;EUR\r\n" + rows, "4" + want},
		{"Account;0001;Ada;EUR\nCost;410,25;;\n;;;\n" + rows, "5" + want},
		{"Cost;410,25\n\nDay;Payee;Cost\nMonday;Ada;2", `4:k/a{"Day":"Monday","Payee":"Ada","cost":2}`},
		{"Payee,Purpose\nAda,rent\nBo,rent,more", `2:k/a{"Payee":"Ada","Purpose":"rent"} f.csv:3: the row has 3 cells…`},
		{"cost,n\n1,2\n\ncost,n,ok\n3,4,yes", "f.csv:1: this row and line 4 both look like a header…"},
		{"n\n99\nn,ok\n1,yes", "f.csv:1: this row and line 3 both look like a header…"},
		{"Cost;410,25\nAccount;0001\n\n" + rows, "5" + want},
		{"99\nn\n1", "f.csv:1: this row looks like data, but the header is on line 2…"},
		{"Payee,Purpose\nAda,rent\nBo,cost\nCy,fee", "f.csv:1: this row looks like data, but the header is on line 3…"},
	})
}

func TestMappedColumns(t *testing.T) {
	opt := typed
	opt.Map = map[string]string{"key": "id", "action": "concept:name"}
	check(t, "f.csv", opt, []example{
		{"id,Concept:Name,key\n1,Send Fine,x", `2:1/Send Fine{"key":"x"}`},
		{"id,concept:nam\n1,a", `f.csv:1: --map action: the header has no column "concept:name"; did you mean "concept:nam"?`},
	})
	opt.Map = map[string]string{"kye": "id"}
	check(t, "f.csv", opt, []example{{"id\n1", `f.csv:1: --map kye: a column cannot mean that; did you mean "key"?`}})
	opt.Map = map[string]string{"signed": "s"}
	check(t, "f.csv", opt, []example{{"key,action,s\nk,a,yes", "f.csv:2: only tests and --facts files may say…"}})
}

func TestCell(t *testing.T) {
	const refused = "error"
	for types, cells := range map[string]map[string]string{
		"": {"007": `"007"`, "true": `"true"`},
		"number": {
			"35.0": "35", " +1.5e3 ": "1500", "−7,5": "-7.5", "1.234": "1.234", "0,125": "0.125", "1234,567": "1234.567",
			"1,234.5": "1234.5", "1.234,5": "1234.5", "1,234,567": "1234567", "1.234.567": "1234567", "1 234": "1234",
			"1'234.50": "1234.5", "9007199254740993": "9007199254740993", "1,234": refused, "1,23,4": refused,
			"1,234,56": refused, "1.2.3": refused, "12 34": refused, "$5": refused, "5%": refused, "NaN": refused,
			"0x10": refused, "1_000": refused, "1e999": refused, "99999999999999999999": refused, "": refused,
		},
		"boolean":       {"TRUE": "true", "No": "false", "1": "true", "FALSCH": "false", "maybe": refused, "2": refused},
		"array":         {`["a", 2.0]`: `["a",2]`, "a,b": refused, "[a]": refused, "{}": refused},
		"object null":   {`{"a": 1}`: `{"a":1}`, "NULL": "null", `{"a":1,"a":2}`: refused},
		"string number": {"7": "7", "007": `"007"`, "1.10": `"1.10"`, "true": `"true"`},
	} {
		for text, want := range cells {
			got := refused
			if v, err := Cell(text, strings.Fields(types)); err == nil {
				got = string(value.Append(nil, v))
			}
			if got != want {
				t.Errorf("%q as %s is %s, want %s", text, types, got, want)
			}
		}
	}
}

func TestParseTime(t *testing.T) {
	for want, spellings := range map[string][]string{
		"2024-03-25T00:00:00Z": {"2024-03-25", "2024/3/25", "20240325", "25.03.2024", "25/03/2024", "3/25/2024", "25 Mar 2024", "March 25, 2024"},
		"2024-03-25T14:30:00Z": {
			"2024-03-25 15:30:00+01:00", "2024-03-25t14:30z", "2024-03-25 14:30 UTC", "2024-03-25 09:30:00 -0500", "2024-03-25 15:30+01",
			"3/25/2024 2:30 pm", "25/Mar/2024 2:30 PM", "20240325T143000Z", "Mon, 25 Mar 2024 14:30:00 GMT", "2024-03-25 16:30 GMT+02:00",
		},
		"2024-10-10T00:00:00.500000Z": {"10/10/2024 0:00:00.5", "10 Oct 2024 12:00:00,5 AM"},
		"day or the month":            {"01/02/2024", "1-2-2024 10:00"},
		"cannot be read":              {"", "45376", "1711377000", "2024-02-30", "25/03/24", "2024-03-25 14:30 CST", "14:30", "0001-01-01"},
	} {
		for _, text := range spellings {
			at, err := ParseTime(text)
			if got := fmt.Sprint(facts.FormatTime(at), err); !strings.Contains(got, want) {
				t.Errorf("%q is %s, want %s", text, got, want)
			}
		}
	}
}
