package pool

import (
	"fmt"
	"strings"

	"terraform-provider-goldengate/internal/dial"
	"terraform-provider-goldengate/internal/setting"
)

// Settings are what every driver takes.
type Settings struct {
	Address string
	Credentials
	// PasswordVariable names the environment variable that the password may come from, for messages.
	PasswordVariable string
	TLS              dial.TLS
}

// Credentials are a login.
type Credentials struct{ Username, Password string }

// Merge fills in the credentials with those written in the address.
func (c Credentials) Merge(inAddress Credentials) (Credentials, error) {
	username, err := either("username", c.Username, inAddress.Username)
	if err != nil {
		return Credentials{}, err
	}
	password, err := either("password", c.Password, inAddress.Password)
	if err != nil {
		return Credentials{}, err
	}
	if strings.TrimSpace(username) == "" {
		return Credentials{}, setting.UnsetError{Attribute: "username"}
	}
	return Credentials{username, password}, nil
}

func either(name, given, inAddress string) (string, error) {
	switch {
	case given == "":
		return inAddress, nil
	case inAddress == "" || inAddress == given:
		return given, nil
	}
	return "", fmt.Errorf("address holds a %[1]s that differs from %[1]s. Remove it from address", name)
}
