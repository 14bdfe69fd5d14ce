# On the controller: envforge's tarball, or the program itself where the hosts have its libraries.
# Arm hosts need the Arm tarball, so give them a value of their own.
envforge_program: ""
# On the controller, with its lock beside it. Without one, the role only installs envforge and gathers host files.
envforge_manifest: ""
# Other files that the build steps need, relative to the manifest's folder.
envforge_inputs: []

# A URL, or a folder that the hosts see.
envforge_mirror: ""
envforge_allow_build: false
envforge_check: true
envforge_require_gpu: true

# On each host. No root is needed.
envforge_folder: "~/.local/opt"
# Variables for envforge, such as ENVFORGE_HOME.
envforge_environment: {}

# On the controller: hosts/HOST.yaml and checks/HOST.json go here.
envforge_results: "{{ lookup('env', 'PWD') }}/results"
