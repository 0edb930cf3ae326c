# Runs these tests as prove does. With --serve, `mxloom conform` asks for them one at a time.
use v5.26;
use warnings;
use FindBin;
use JSON::PP qw(encode_json decode_json);

use AI::MXLoom ();

my @files = sort glob qq{"$FindBin::Bin/*.t"};
if ( !grep { $_ eq '--serve' } @ARGV ) {
    require TAP::Harness;
    exit !TAP::Harness->new( { lib => [@INC] } )->runtests(@files)->all_passed;
}

open my $requests, '<&=', 3 or die "no requests: $!";
open my $answers,  '>&=', 4 or die "no answers: $!";
$answers->autoflush;
my @names = map { s{.*/}{}r } @files;
say {$answers}
    encode_json( { type => 'hello', protocol => 1, language => 'perl', capabilities => [], functions => \@names } );

# Loading takes longer than most files do, so each runs in a fork. Its status tells its outcome, and
# its diagnostics go to standard error.
while ( my $line = readline $requests ) {
    my $file = $files[ decode_json($line)->{test} ];
    my $is_parent = open( my $output, '-|' ) // die "cannot run $file: $!";
    run_and_exit($file) if !$is_parent;
    my @skipped = map { /^(?:ok \d+|1\.\.0) # skip (.+)/i } readline $output;
    say {$answers} encode_json( { passed => close($output) ? \1 : \0, skipped => \@skipped } );
}

sub run_and_exit {
    my ($file) = @_;
    local $0 = $file;
    do $file;
    die $@ if $@;
    exit;
}
