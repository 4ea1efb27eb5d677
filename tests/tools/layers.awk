# Prints each include that goes up the layers, and each file that is in none.
# Usage, in the checkout: awk -f layers.awk layers.txt SOURCE...

function folder_of(path) {
  sub("/[^/]*$", "", path)
  return path
}

function layer_of(path) {
  return path in layer ? layer[path] : layer[folder_of(path)]
}

BEGIN {
  for (i = 2; i < ARGC; ++i) {
    sources[ARGV[i]]
  }
}

NR == FNR {
  for (i = 1; i <= NF && $1 != "#"; ++i) {
    layer[$i] = FNR
  }
  next
}

FNR == 1 && !layer_of(FILENAME) {
  print FILENAME " is in no layer"
}

$1 == "#include" {
  name = substr($2, 2, length($2) - 2)
  beside = folder_of(FILENAME) "/" name
  sub("[^/]*/\\.\\./", "", beside)
  sub("^truefold/backends/", "backends/", name)
  split(beside " " name " include/" name " src/" name " tests/" name " bench/" name, paths, " ")
  for (i = 1; i in paths && !(paths[i] in sources); ++i) {
  }
  if (i in paths && layer_of(paths[i]) > layer_of(FILENAME)) {
    print FILENAME " includes " paths[i] ", which is in a higher layer"
  }
}
