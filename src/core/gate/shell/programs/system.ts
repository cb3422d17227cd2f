import { ANY_ARGUMENTS, type ProgramSpec } from "../rules/rule.ts";

export const SYSTEM_PROGRAMS: readonly ProgramSpec[] = [
  {
    names: `uname whoami id groups logname tty nproc getconf printenv locale uptime free vmstat vm_stat lscpu lsblk lsmem
      lsb_release sw_vers findmnt who users`,
    options: ANY_ARGUMENTS,
    accepts: ["uname -a", "printenv PATH", "free -h"],
    refuses: ["id > a"],
  },
  {
    // With an operand, these programs set the host name, run a program or mount a file system.
    names: "hostname arch mount",
    options: "-f -i -I -s",
    maxOperands: 0,
    accepts: ["hostname -s", "mount"],
    refuses: ["hostname a", "arch -arm64 rm a", "mount -a"],
  },
  {
    names: "date gdate",
    options: "-j -R -u -I? -d= -r= -v= --utc --iso-8601 --rfc-email --rfc-3339= --date= --reference=",
    changingOptions: { "-s= --set=": "sets the clock" },
    // An operand without a leading `+` sets the system time.
    operandPattern: /^\+/,
    accepts: ["date -u +%F", "date -d '-2 days' -Iseconds"],
    refuses: ["date -s now", "date 01011200"],
  },
  {
    names: "sysctl",
    options: "-a -n",
    operandPattern: /^[\w.]+$/,
    accepts: ["sysctl -n hw.ncpu"],
    refuses: ["sysctl -w a=1", "sysctl a=1"],
  },
  {
    names: "ps pgrep pidof pstree w getent",
    options: ANY_ARGUMENTS,
    external: true,
    accepts: ["ps aux --sort=-rss", "pgrep -fl node"],
    refuses: ["ps | xargs kill"],
  },
  {
    names: "top",
    options: "-b -c -H -l= -n= -o= -p= -u=",
    external: true,
    accepts: ["top -bn1"],
    refuses: ["top -b > a"],
  },
  {
    names: "lsof",
    options: "-a -n -P -t -U -i? -s? -c= -p= -u=",
    external: true,
    accepts: ["lsof -nP -iTCP -sTCP:LISTEN", "lsof -i :3000"],
    refuses: ["lsof -Db"],
  },
  {
    names: "ss netstat",
    options: "-4 -6 -a -e -H -i -l -n -o -p -r -s -t -u -v -x --all --listening --numeric --processes --tcp --udp",
    external: true,
    accepts: ["ss -ltnp"],
    refuses: ["ss -K", "ss -D a"],
  },
  {
    names: "ip",
    options: "-4 -6 -br -brief -c -j -o -s",
    wholeOptions: true,
    external: true,
    subcommands: { "a addr address l link r route neigh": { subcommands: { "": {}, "show list get": {} } } },
    accepts: ["ip -br addr", "ip route show"],
    refuses: ["ip link set a down", "ip netns exec a ls"],
  },
  {
    names: "ifconfig",
    options: "-a",
    maxOperands: 1,
    external: true,
    accepts: ["ifconfig -a"],
    refuses: ["ifconfig a down"],
  },
  {
    names: "systemctl",
    options:
      "-a -l -q -n= -p= -t= --all --user --full --quiet --failed --no-pager --no-legend --type= --state= --property=",
    external: true,
    sharesOptions: true,
    subcommands: {
      "": {},
      "status show cat is-active is-enabled is-failed list-units list-unit-files list-timers list-dependencies": {},
      "start stop restart reload enable disable mask unmask kill daemon-reload": { changes: "changes a service" },
    },
    accepts: ["systemctl --user status a --no-pager"],
    refuses: ["systemctl restart a"],
  },
  {
    names: "journalctl",
    options: `-b -e -f -k -q -r -x -g= -n? -o= -p= -S= -t= -u= -U= --user --reverse --no-pager --disk-usage --list-boots
      --lines --unit= --since= --until= --priority= --output= --grep=`,
    external: true,
    accepts: ["journalctl -u a -n 50 --no-pager"],
    refuses: ["journalctl --vacuum-time=1s", "journalctl --rotate"],
  },
  {
    names: "dmesg",
    options: "-H -k -T -x -l= --ctime --level=",
    external: true,
    accepts: ["dmesg -T"],
    refuses: ["dmesg -C"],
  },
  {
    names: "crontab",
    changes: "replaces scheduled jobs",
    unless: "-l",
    maxOperands: 0,
    external: true,
    accepts: ["crontab -l"],
    refuses: ["crontab a", "crontab -l -r"],
  },
  {
    names: "kill pkill killall reboot shutdown halt poweroff",
    changes: "stops processes",
    external: true,
    infoOptions: "",
    refuses: ["kill 1", "pkill a"],
  },
];
