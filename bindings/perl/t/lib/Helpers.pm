package Helpers;

use v5.26;
use warnings;

use Exporter   qw(import);
use IPC::Open3 qw(open3);
use List::Util qw(product);

use AI::MXLoom qw(mx);

our @EXPORT = qw(error_of kind_of warnings_of arrived sample live_handles run_perl);

sub error_of (&) {
    my ($code) = @_;
    return eval { $code->(); 1 } ? undef : $@;
}

# The kind of the library's error, or else what went wrong instead.
sub kind_of (&) {
    my ($code) = @_;
    my $error = &error_of($code) // return 'no error';
    return ref $error ? $error->kind : $error;
}

# By name, the JSON of each argument that the runtime received for the key. It tells 2 from 2.0, "2" and true.
sub arrived {
    my ( $key, $code ) = @_;
    my $error = error_of { mx->base->dry_run( $key, $code ) };
    my ($json) = "$error" =~ /\Aa dry run of \S+ \{(.*)\}/s or die $error;
    my %by_name;
    $by_name{$1} = $2 while $json =~ /\G"(\w+)": ("(?:[^"\\]|\\.)*"|[\[{](?:(?2)|[,: ])*[\]}]|[-+.\w]+)(?:, )?/g;
    return \%by_name;
}

sub warnings_of (&) {
    my ($code) = @_;
    my @warnings;
    local $SIG{__WARN__} = sub { push @warnings, @_ };
    $code->();
    return @warnings;
}

# Distinct values, so that swapped axes show.
sub sample {
    my @shape = @_;
    return mx->nd->arange( 1, 1 + product @shape )->sin->reshape( \@shape );
}

# Each call frees what the one before it let go of.
sub live_handles {
    mx->base->live_handles for 1 .. 4;
    return mx->base->live_handles;
}

# The wait status of a program, and what it wrote to either stream.
sub run_perl {
    my ($program) = @_;
    my $pid    = open3( my $in, my $out, undef, $^X, ( map { "-I$_" } @INC ), '-Mv5.26', '-we', $program );
    my $output = do { local $/ = undef; readline $out };
    waitpid $pid, 0;
    return [ $?, $output ];
}

1;
