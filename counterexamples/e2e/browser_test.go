package e2e_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/recount-checker/recount/counterexamples"
	"github.com/recount-checker/recount/counterexamples/render"
)

// browser is one tab, which notes each request that a page makes and each thing that it writes to the console.
type browser struct {
	ctx    context.Context
	mutex  sync.Mutex
	events []string
}

func startBrowser(t *testing.T) *browser {
	path := os.Getenv("RECOUNT_BROWSER")
	for _, name := range []string{"chromium", "chromium-browser", "google-chrome"} {
		if found, err := exec.LookPath(name); err == nil && path == "" {
			path = found
		}
	}
	if path == "" {
		t.Skip("no browser: put chromium on the PATH, or name a Chrome in RECOUNT_BROWSER")
	}
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(path), chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), chromedp.WindowSize(1280, 900))
	ctx, cancel := context.WithTimeout(context.WithoutCancel(t.Context()), 3*time.Minute)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(cancel)
	b := new(browser)
	b.ctx, cancel = chromedp.NewContext(ctx, chromedp.WithListener(b.note))
	t.Cleanup(cancel)
	require.NoError(t, chromedp.Do(b.ctx, chromedp.Navigate("about:blank")))
	return b
}

func (b *browser) note(event any) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	switch event := event.(type) {
	case *network.EventRequestWillBeSent:
		if !strings.HasPrefix(event.Request.URL, "data:") {
			b.events = append(b.events, event.Request.URL)
		}
	case *runtime.EventExceptionThrown, *runtime.EventConsoleAPICalled, *log.EventEntryAdded:
		text, _ := json.Marshal(event)
		b.events = append(b.events, string(text))
	}
}

func (b *browser) drain() []string {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	events := b.events
	b.events = nil
	return events
}

type tab struct {
	*browser
	t *testing.T
}

// open shows a trace. When the test ends, the page itself must be the only thing that was fetched or logged.
func (b *browser) open(t *testing.T, trace *counterexamples.Trace, o render.Options, fragment string) tab {
	path := filepath.Join(t.TempDir(), "trace.html")
	var page bytes.Buffer
	require.NoError(t, render.HTML(&page, trace, o))
	require.NoError(t, os.WriteFile(path, page.Bytes(), 0o600))
	address := (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}).String()
	b.drain()
	p := tab{b, t}
	p.do(chromedp.Navigate(address + fragment))
	// Navigate can take the last page's late change of address for the arrival of this one.
	loaded := chromedp.Evaluate[bool](fmt.Sprintf(`location.href.startsWith(%q) && document.readyState === "complete"`, address))
	require.Eventually(t, func() bool {
		done, err := chromedp.Run(b.ctx, loaded)
		return err == nil && done
	}, time.Minute, 10*time.Millisecond)
	t.Cleanup(func() { assert.Equal(t, []string{address}, b.drain()) })
	return p
}

func (p tab) do(actions ...chromedp.Action[chromedp.Void]) {
	p.t.Helper()
	require.NoError(p.t, chromedp.Do(p.ctx, actions...))
}

func evaluate[T any](p tab, script string) T {
	p.t.Helper()
	result, err := chromedp.Run(p.ctx, chromedp.Evaluate[T](script))
	require.NoError(p.t, err)
	return result
}

// shown returns the text of each visible element that matches, with a table row's cells a tab apart.
func (p tab) shown(selector string) []string {
	p.t.Helper()
	return evaluate[[]string](p, fmt.Sprintf(`[...document.querySelectorAll(%q)]
		.filter((e) => e.checkVisibility()).map((e) => e.innerText ?? e.textContent)`, selector))
}

func (p tab) expect(selector string, texts ...string) {
	p.t.Helper()
	assert.Equal(p.t, append([]string{}, texts...), p.shown(selector), selector)
}

func (p tab) press(keys ...string)  { p.do(chromedp.KeyEvent(strings.Join(keys, ""))) }
func (p tab) click(selector string) { p.do(chromedp.Click(chromedp.CSS(selector))) }

func (p tab) await(condition string) {
	p.t.Helper()
	_, err := chromedp.Run(p.ctx, chromedp.Poll[bool](condition, chromedp.WithPollingInterval(20*time.Millisecond)))
	require.NoError(p.t, err, condition)
}
