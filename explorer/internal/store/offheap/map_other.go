//go:build !unix

package offheap

func reserve(size int) (mapping, aligned []byte, err error) {
	mapping = make([]byte, size)
	return mapping, mapping, nil
}

func release([]byte) {}
