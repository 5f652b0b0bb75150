package model

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// A Message is one turn of a chat. Its role is system, user or assistant.
type Message struct {
	Role    string `json:"role"`
	Content string `json:"content"`
}

// A Request is a chat for the model to continue.
type Request struct {
	Messages []Message
	// JSON asks the server to let the model write only a JSON object. The messages must still say which.
	JSON bool
}

type responseFormat struct {
	Type string `json:"type"`
}

func (r Request) encode(model string) ([]byte, error) {
	body := struct {
		Model    string         `json:"model"`
		Messages []Message      `json:"messages"`
		Stream   bool           `json:"stream"`
		Format   responseFormat `json:"response_format,omitzero"`
	}{Model: model, Messages: joined(r.Messages)}
	if r.JSON {
		body.Format.Type = "json_object"
	}
	return json.Marshal(body)
}

// joined makes one message of neighbours with the same role. Many of llama.cpp's chat templates refuse a second
// system message, and turns that do not alternate.
func joined(messages []Message) (turns []Message) {
	for _, m := range messages {
		if last := len(turns) - 1; last >= 0 && turns[last].Role == m.Role {
			turns[last].Content += "\n\n" + m.Content
		} else {
			turns = append(turns, m)
		}
	}
	return turns
}

// content is a text, or a list of parts. Of those only the texts count, and not the model's reasoning.
type content string

func (c *content) UnmarshalJSONFrom(in *jsontext.Decoder) error {
	if in.PeekKind() != '[' {
		return json.UnmarshalDecode(in, (*string)(c))
	}
	var parts []struct {
		Type string  `json:"type"`
		Text content `json:"text"`
	}
	err := json.UnmarshalDecode(in, &parts)
	for _, part := range parts {
		if part.Type == "text" {
			*c += part.Text
		}
	}
	return err
}

func answerIn(reply []byte) (string, error) {
	var completion struct {
		Choices []struct {
			Message struct {
				Content content `json:"content"`
			} `json:"message"`
			FinishReason string `json:"finish_reason"`
		} `json:"choices"`
	}
	if err := json.Unmarshal(reply, &completion, jsontext.AllowInvalidUTF8(true)); err != nil || len(completion.Choices) == 0 {
		return "", faultIn("the reply is no chat completion", reply)
	}
	choice := completion.Choices[0]
	answer := strings.TrimSpace(string(choice.Message.Content))
	if strings.HasPrefix(answer, "<think>") { // a server that does not set the reasoning apart leaves it here
		_, answer, _ = strings.Cut(answer, "</think>")
		answer = strings.TrimSpace(answer)
	}
	switch {
	case choice.FinishReason == "length":
		return "", errors.New("the answer was cut short; give the model a longer context")
	case choice.FinishReason == "content_filter":
		return "", errors.New("the server's content filter stopped the answer")
	case answer == "":
		return "", errors.New("the answer is empty")
	}
	return answer, nil
}

// faultIn gives the message of an error in OpenAI's form, or else the reply as it is.
func faultIn(what string, reply []byte) error {
	var fault struct {
		Error struct {
			Message string `json:"message"`
		} `json:"error"`
	}
	_ = json.Unmarshal(reply, &fault) // any other form leaves the message empty
	return fmt.Errorf("%s: %s", what, cmp.Or(fault.Error.Message, strings.TrimSpace(string(reply)), "(no text)"))
}
