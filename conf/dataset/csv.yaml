# Your own recordings: see docs/your-own-data.md.
_target_: skelexp.datasets.user_files.UserFiles
path: null      # one table, or a folder with a table for each clip
manifest: null  # for a folder: a table of file, label, subject and split; by default its manifest.csv
pattern: null   # for a folder: where the label and subject are in a path, as in label/subject_*
