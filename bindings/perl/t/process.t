use v5.26;
use warnings;
use Config;
use File::Basename qw(dirname);
use File::Path     qw(make_path);
use File::Temp     qw(tempdir);
use FindBin;
use lib "$FindBin::Bin/lib";
use Test::More;

use Helpers;

my $STORE = 'use AI::MXLoom qw(mx); our $x = mx->nd->ones(1); our $kv = mx->kv->create; $kv->init( 0, $x );';

{
    local $ENV{MXLOOM_LIBRARY} = '/nowhere/libmxloom.so';
    like run_perl('use AI::MXLoom')->[1], qr{Tried:\n  /nowhere/libmxloom.so}, 'a missing library';
    local $ENV{MXLOOM_LIBRARY} = 'libm.so.6';
    like run_perl('use AI::MXLoom')->[1], qr{libm.so.6: .*mxl_open}, 'some other library';
}
{
    my $prefix = tempdir( 'a [prefix] XXXX', TMPDIR => 1, CLEANUP => 1 );
    my $file   = 'lib/python3.99/site-packages/mxloom_native/libmxloom.so';
    make_path( "$prefix/bin", dirname("$prefix/$file") );
    open my $empty, '>', "$prefix/$file" or die "cannot write $file: $!";
    delete local $ENV{MXLOOM_LIBRARY};
    local $ENV{PATH} = "$prefix/bin";
    my ( $status, $output ) = @{ run_perl('use AI::MXLoom') };
  SKIP: {
        skip 'the library is installed with the modules or for the whole system', 1 if !$status;
        like $output, qr{\Q$prefix/bin/../$file\E: .*\n  libmxloom.so: }, 'it is looked for beside each Python on the path';
    }
}

my $other_spec = <<'END';
BEGIN { unshift @INC, sub {
    return if $_[1] ne 'AI/MXLoom/Internal/Native.pm';
    my ($path) = grep { -e } map { "$_/$_[1]" } @INC;
    open my $file, '<', $path or die $!;
    return \( join( q{}, <$file> ) =~ s/start\('\w+'\)/start('feed')/r );
} }
use AI::MXLoom;
END
like run_perl($other_spec)->[1], qr/another spec \(checksum feed\)/, 'a binding of another spec';

is_deeply run_perl(<<"END"), [ 0, q{} ], 'exit with live objects and callbacks';
$STORE \$kv->set_updater( sub { \$kv } );
END
is_deeply run_perl( $STORE . <<'END' ), [ 0, 'DESTRUCT 3' ], 'a destructor that computes at global teardown';
sub Late::DESTROY { print "${^GLOBAL_PHASE} ", mx->nd->ones(3)->sum->asscalar }
our $late = bless [], 'Late';
END
is_deeply run_perl( $STORE . <<'END' ), [ 7 << 8, '2' ], 'exit from a nested callback';
END { print( ( $x + 1 )->asscalar ) }
my $depth;
$kv->set_updater( sub { $depth++ ? exit 7 : $kv->push( 0, $x ) } );
$kv->push( 0, $x );
print 'not reached';
END
is_deeply run_perl( $STORE . <<'END' ), [ 0, 'caught' ], 'last does not leave a callback';
no warnings;
$kv->set_updater( sub { last } );
for (1) { eval { $kv->push( 0, $x ); 1 } or print 'caught' }
END
is_deeply run_perl( $STORE . <<'END' ), [ 0, '3 0 2' ], 'fork';
if ( !fork ) { print( ( $x + 2 )->asscalar ); exit }
wait;
print " $? ", ( $x + 1 )->asscalar;
END

{
    local $ENV{OPENBLAS_NUM_THREADS} = 2;
    is_deeply run_perl( <<'BEFORE' . $STORE . <<'END' ), [ 0, '4' ], q{a signal during its own handler spares OpenBLAS's threads};
my $count;
sub raise_again { my ($name) = @_; $count++ % 2 or kill( $name => $$ ) and select undef, undef, undef, 0.1 }
BEGIN { $SIG{USR1} = \&raise_again }
BEFORE
$SIG{INT} = \&raise_again;
for my $name (qw(INT USR1)) {
    my $goal = ( $count // 0 ) + 2;
    kill $name => $$;
    select undef, undef, undef, 0.01 until $count >= $goal;
}
print $count;
END
}

SKIP: {
    skip 'this Perl has no threads', 1 if !$Config{useithreads};
    is_deeply run_perl( "use threads; $STORE" . <<'END' ), [ 0, '50,0,runtime 100,0,runtime 150,0,runtime 1' ], 'threads';
sub work {
    my ($step) = @_;
    my $own = mx->kv->create;
    $own->init( 0, my $total = mx->nd->zeros(1) );
    $own->set_updater( sub { $_[2] += $_[1] } );
    $own->push( 0, mx->nd->full( 1, $step ) ) for 1 .. 50;
    $own->pull( 0, $total );
    return join ',', $total->asscalar, mx->autograd->is_recording, eval { $x->size } // $@->kind;
}
my @threads = mx->autograd->record( sub { map { scalar threads->create( \&work, $_ ) } 1 .. 3 } );
print join ' ', ( map { $_->join } @threads ), $x->asscalar;
END
}

is_deeply run_perl(<<'END'), [ 0, 'library' ], 'the core loads no optional module, and says if it misses one';
use AI::MXLoom qw(mx);
print grep { /^(?:PDL|Mouse|Function)/ } keys %INC;
my $x = mx->nd->ones(1);
{
    local @INC = ( sub { die "absent\n" }, @INC );
    eval { $x->aspdl } or print $@->kind;
}
END

done_testing;
