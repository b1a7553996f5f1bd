"""Runs a command in a pseudo-terminal: pty-relay.py COLUMNS ROWS REDIRECTS COMMAND...

What the command shows goes to standard output. Each line of standard input is `type HEX` or `resize COLUMNS ROWS`.
With `<` among REDIRECTS the command reads descriptor 3 instead of the terminal, and with `>` it writes there.
"""
import fcntl, os, pty, select, signal, struct, sys, termios

columns, rows, redirects, *command = sys.argv[1:]


def resize(terminal, columns, rows):
    fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("4H", int(rows), int(columns), 0, 0))


child, terminal = pty.fork()
if child == 0:
    resize(0, columns, rows)
    for sign, descriptor in (("<", 0), (">", 1)):
        if sign in redirects:
            os.dup2(3, descriptor)
    os.execv(command[0], command)

orders = open(0, "rb", buffering=0)
while True:
    if terminal in select.select([terminal, orders], [], [])[0]:
        try:
            shown = os.read(terminal, 65536)
        except OSError:
            break
        if not shown:
            break
        sys.stdout.buffer.write(shown)
        sys.stdout.flush()
        continue
    order, *values = orders.readline().decode().split() or ["hang up"]
    if order == "type":
        os.write(terminal, bytes.fromhex(values[0]))
    elif order == "resize":
        resize(terminal, *values)
    else:
        os.kill(child, signal.SIGKILL)
        break

status = os.waitpid(child, 0)[1]
sys.exit(128 + os.WTERMSIG(status) if os.WIFSIGNALED(status) else os.WEXITSTATUS(status))
