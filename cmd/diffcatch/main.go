// Command diffcatch finds out whether a project's tests would catch a bug in what just changed.
package main

import (
	"context"
	"os"
	"os/signal"
	"runtime"
	"syscall"
	"time"

	"github.com/diffcatch/diffcatch/internal/cli"
	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/lang/golang"
	"github.com/diffcatch/diffcatch/internal/lang/javascript"
	"github.com/diffcatch/diffcatch/internal/lang/python"
	"github.com/diffcatch/diffcatch/internal/sandbox"
)

func main() {
	sandbox.RunHelper()
	golang.RunHelper()
	// diffcatch shares its cores with the tests. This makes collections rare while it holds little, and is never touched, so it
	// takes no memory. A higher GOGC would multiply a large heap too.
	ballast := make([]byte, 32<<20)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	// A second signal ends diffcatch at once, and its helpers clean up. GNU timeout sends two in one go, which count as one.
	const echo = 200 * time.Millisecond
	context.AfterFunc(ctx, func() { time.AfterFunc(echo, stop) })
	app := cli.App{Languages: []lang.Language{python.Language{}, golang.Language{}, javascript.Language{}}, Stdout: os.Stdout, Stderr: os.Stderr}
	status := app.Run(ctx, os.Args[1:])
	runtime.KeepAlive(ballast)
	os.Exit(status)
}
