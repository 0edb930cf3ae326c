package AI::MXLoom::Internal::Native;

use v5.26;
use warnings;

use XSLoader;

use AI::MXLoom::Error;
use AI::MXLoom::Internal::Spec;

XSLoader::load( __PACKAGE__, 'v@VERSION@' );

my $FILE = 'libmxloom.so';

# The library's path when this distribution was built, or its path in the distribution's own runtime.
my $PACKAGED_LIBRARY = '';

sub _packaged {
    return $PACKAGED_LIBRARY || () if $PACKAGED_LIBRARY !~ m{\A[^/]};
    no warnings 'once';
    return $DynaLoader::dl_shared_objects[-1] =~ s{[^/]+\z}{runtime/$PACKAGED_LIBRARY}r;
}

sub _in_pythons_on_path {
    require File::Glob;
    my @folders = map { s/(\W)/\\$1/gr } grep { m{\A/} } split /:/, $ENV{PATH} // q{};
    return map { File::Glob::bsd_glob("$_/../lib/python3*/*-packages/mxloom_native/$FILE") } @folders;
}

sub _load_first {
    my $chosen = $ENV{MXLOOM_LIBRARY};
    my $tried  = q{};
    for my $path ( $chosen || ( _packaged(), _in_pythons_on_path(), $FILE ) ) {
        my $reason = load($path) // return $path;
        $tried .= "\n  $path: $reason";
    }
    return AI::MXLoom::Error->throw(
        library => "cannot load $FILE; set MXLOOM_LIBRARY to its path. Tried:$tried" );
}

my $path = _load_first();
if ( my $failure = start('@CHECKSUM@') ) {
    AI::MXLoom::Error->throw( $failure->[0] => "$path: $failure->[1]" );
}

1;
