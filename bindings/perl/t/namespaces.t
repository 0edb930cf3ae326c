# Every function and constructor of a namespace, under each of its names, passes its arguments on.
use v5.26;
use warnings;
use mro;
use B              ();
use Compress::Zlib qw(crc32);
use Symbol         qw(qualify_to_ref);
use Test::More;

use AI::MXLoom qw(mx);

my ( %seen, @wrong, $received );
my @waiting = (mx);
no warnings qw(once redefine);
local *AI::MXLoom::Internal::Call::function      = sub { shift; shift; $received = "@_"; return };
local *AI::MXLoom::Internal::Subclass::construct = sub { shift; $received = "@_"; die "constructed\n" };

my $count = 0;
while ( my $package = shift @waiting ) {
    next if $seen{$package}++;
    push @waiting, @{ mro::get_linear_isa($package) } if !$package->isa('AI::MXLoom::Object');
    for my $name ( sort grep { /\A(?!import|BEGIN|AUTOLOAD)[[:alpha:]]\w*\z/ } keys %{ *{ qualify_to_ref("${package}::") } } ) {
        my $code = *{ qualify_to_ref( $name, $package ) }{CODE} or next;
        next if B::svref_2object($code)->FILE =~ /Idioms/;
        undef $received;
        my $result = eval { $package->$code(qw(a b)) };
        if    ( defined $received )                              { $count++; push @wrong, "$package->$name" if $received ne 'a b' }
        elsif ( ( $result // q{} ) =~ /\AAI::MXLoom::[\w:]+\z/ ) { push @waiting, $result }
    }
}
cmp_ok $count, '>', 1200, 'the functions were found';
is_deeply \@wrong, [], 'and none loses an argument';

my $classes = \%AI::MXLoom::Internal::Spec::CLASSES;
my @made    = grep { $classes->{$_}{constructor} } sort keys %{$classes};
my @ids     = map  { crc32( $classes->{$_}{constructor} =~ s/[.]new\z//r ) & 0x7fffffff } @made;
is_deeply [ @AI::MXLoom::Internal::Spec::PACKAGE_OF_ID{@ids} ], \@made, 'the ABI identifies a class by the checksum of its name';

done_testing;
