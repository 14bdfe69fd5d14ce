#%Module
# For Environment Modules and Lmod. It sets what `activate` does.

module-whatis "The envforge environment @NAME@"
conflict envforge

# These bytes reach the shell unchanged, whatever the locale. Lmod takes Tcl's strings as UTF-8.
set lmod [expr {![info exists ::ModuleTool] || $::ModuleTool ne "Modules"}]
if {$lmod} {
    encoding system utf-8
}
proc envforge_bytes {bytes} {
    if {$::lmod} {
        return [encoding convertfrom utf-8 $bytes]
    }
    return [encoding convertfrom [fconfigure stdout -encoding] $bytes]
}

proc envforge_skip {name} {
    if {[module-info mode load]} {
        puts stderr "envforge: a module cannot set $name, whose value has a line break; bin/python does"
    }
}

# Unlike setenv, pushenv brings the old value back. Environment Modules has it from 5.1 on.
proc envforge_put {name value} {
    if {[info commands pushenv] eq ""} {
        setenv $name $value
        return
    }
    set before [array get ::env $name]
    pushenv $name $value
    # Lmod reads the old value after this file has run, and so would take the new one for it.
    if {$::lmod} {
        set ::env($name) {}
        unset ::env($name)
        array set ::env $before
    }
}

proc envforge_fallback {name value} {
    if {[info exists ::env($name)]} {
        set value $::env($name)
    }
    envforge_put $name $value
}

proc envforge_flag {name value} {
    if {[info exists ::env($name)] && $::env($name) ne ""} {
        if {[string first [lindex [split $value =] 0] $::env($name)] < 0} {
            set value "$::env($name) $value"
        } else {
            set value $::env($name)
        }
    }
    envforge_put $name $value
}
# An environment may have several stacks, each with a modulefile of its own. The launcher names the one that
# fits this machine. What must be taken out is the one that was loaded, also after a regenerate.
set root @ROOT@
set chosen ""
if {[info exists is_ours]} {
    # Another stack's modulefile has chosen this one.
} elseif {[module-info mode load]} {
    set answer [split [exec $root/.envforge/launcher module < /dev/null] \n]
    if {[lindex $answer 1] ne ""} {
        puts stderr "envforge: [lindex $answer 1]"
    }
    if {[lindex $answer 0] ne "."} {
        set chosen $root/[lindex $answer 0]
    }
} elseif {[module-info mode remove] && [info exists ::env(ENVFORGE_PREFIX)]} {
    set root $::env(ENVFORGE_PREFIX)
    if {[file readable $root/modulefile]} {
        set chosen $root
    }
}
set is_ours 1
if {$chosen ne ""} {
    source $chosen/modulefile
    set is_ours 0
}

