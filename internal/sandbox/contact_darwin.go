package sandbox

import "errors"

func watchContact([]string, func()) error { return errors.ErrUnsupported }
