package cli

import (
	"fmt"

	"al.essio.dev/pkg/shellescape"
	"github.com/spf13/cobra"

	"github.com/recount-checker/recount/cmd/internal/scaffold"
)

func (a *app) initCommand() *cobra.Command {
	var options scaffold.Options
	cmd := &cobra.Command{
		Use:     "init DIR",
		Short:   "Write a Go module with an algorithm, its test and its own command",
		Example: a.examples("init myring", "init myring --module example.com/myring"),
		Args:    needs("the folder to write"),
		RunE: func(_ *cobra.Command, args []string) error {
			if err := scaffold.Write(args[0], options); err != nil {
				return err
			}
			fmt.Fprintf(a.stdout, "Wrote a module. The algorithm is in election/election.go. Next:\n"+
				"  cd %s\n  go test ./...\n  go run . check election\n", shellescape.Quote(args[0]))
			return nil
		},
	}
	cmd.Flags().StringVar(&options.Module, "module", "", "the new module's `path` (default: from the folder's name)")
	cmd.Flags().StringVar(&options.Checkout, "checkout", "", "build against the copy of recount in this `folder`")
	return cmd
}
