// Package enum names the values of the small enumerations that states and messages hold.
package enum

import "strconv"

// Name returns the name at the value's index, or the number if there is none.
func Name[E ~uint8](value E, names ...string) string {
	if int(value) < len(names) {
		return names[value]
	}
	return strconv.Itoa(int(value))
}
