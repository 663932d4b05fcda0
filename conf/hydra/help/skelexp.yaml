app_name: skelexp
header: ""
footer: ""
template: |
  skelexp recognises human activities from skeleton recordings, and logs every run to MLflow.

  Run an experiment:
    skelexp representation=hjpd                         C and gamma chosen by validation
    skelexp representation=rad svm.C=8 svm.gamma=0.5    fixed values
    skelexp representation=fusion protocol=loso         the most accurate, each subject tested in turn
    skelexp dataset.path=videos representation=fusion   your own videos, tables or pose files
    skelexp dataset.path=uncut dataset.annotations=marks.csv    timelines of uncut recordings
    skelexp task=quality dataset.path=squats            how well each attempt is done
    skelexp -m representation=rad,hjpd,hod representation.bins=5,10,20    every combination
    skelexp -m search=optuna representation=hod search.trials=200         search C, gamma and bins
    skelexp FOLDER/config.yaml                          repeat a logged run

  Subcommands, each with its own --help:
    ui          browse the runs                           skelexp ui
    compare     rank stored runs, and test their gaps     skelexp compare
    export      write a study for optuna-dashboard        skelexp export
    check       list a data set's clips and problems      skelexp check dataset=course
    show        draw a clip, or a run's mistakes          skelexp show clip.txt
    fetch       download the course data or pose models   skelexp fetch msr_daily
    pose        write the poses in videos as tables       skelexp pose videos -o tables
    predict     label clips, recordings or a stream       skelexp predict best clip.txt
    count       find each repetition of a movement        skelexp count workout.mp4
    explain     say why, and how an attempt differs       skelexp explain best squat.mp4
    angles      measure joint angles and their range      skelexp angles squat.mp4
    register    make a run's model servable by MLflow     skelexp register best
    report      write the paper and the course hand-in    skelexp report dataset=course

  Config groups, chosen as group=option:
    dataset is what is read (by default from ./data), layout names its joints, representation turns a
    clip into a vector, svm classifies, protocol says who is tested, search tunes with Optuna, and
    experiment is a preset of the others.

  $APP_CONFIG_GROUPS
  Settings, changed as key=value (add --help to any command to see its own):

  $CONFIG
  --config-dir FOLDER adds your own options to the groups. --hydra-help lists Hydra's other flags.
