# Calls the pantry with every type of its spec. The argument names a file to write.
use v5.26;
use warnings;
use utf8;
use open qw(:std :encoding(UTF-8));

use Storable qw(dclone freeze thaw);

use Pantry qw(kitchen);

package Boiler {
    use parent -norequire, 'Pantry::Cook';
    sub prepare { my ( $self, $item ) = @_; return 'boiled ' . $item->name }
}

package Boaster {
    use parent -norequire, 'Pantry::Cook';
    sub prepare { my ( $self, $item ) = @_; return "$self->{word} " . $self->SUPER::prepare($item) }
}

sub caught {
    my ( $class, $code ) = @_;
    return 'no error' if eval { $code->(); 1 };
    return $@->isa($class) ? $@->message : die $@;
}

my ($file) = @ARGV;
my $largest = 9_223_372_036_854_775_807;
say join q{ }, 'limits:', kitchen->tally($largest), kitchen->tally( -$largest - 1 ), kitchen->tally;
say 'overflow: ', caught( 'Pantry::Error::InvalidValue', sub { kitchen->tally( $largest, 1 ) } );
printf "strings: [%s] [%s] [%s]\n", kitchen->shout(q{}), kitchen->shout('crème 寿司 🍮'), kitchen->shout;
say 'keywords: ', kitchen->case('wine'), '; ', kitchen->case( 'ale', lambda => 6, end => 0, data => '100 g' );
say join q{ }, 'bytes:', unpack 'C*', kitchen->barcode( pack 'C*', 1, 0, 255 );
say 'map: ', kitchen->tag( year => 1999, jam => 2 );
say 'any: ', kitchen->hand_back('seven');
say 'scope: ', kitchen->imperial( sub { kitchen->weigh(56.7) } ), q{ }, kitchen->weigh(56.7);
say "array: @{ kitchen->baking->totals( [ [ 1, 2, 3 ], [ 4, 5, 6 ] ], along => 0 ) }";
say "shape: @{ kitchen->baking->cut( [ 8, 9 ], pieces => [ 2, undef ] ) }";

my $shelf = Pantry::Shelf->new( 'low', [ [ 'egg', 2 ], [ 'flour', 9, '100 g', 30 ] ] );
$shelf->put( { name => 'sugar', count => 3, unit => 'cuillère' } );
$shelf->label('top');
my $flour = $shelf->get(1);
say join q{ }, 'optional:', $flour->name, $flour->end, map { $_ // 'nothing' } $shelf->get('egg')->end, $shelf->get('tea');
say 'union: ', $shelf->find('egg')->name, $shelf->find('tea') == 1 ? ' other' : ' ?';
my ( $least, $most ) = $shelf->extremes;
say join q{ }, 'records:', $least->name, $most->name, $shelf->by_name->{sugar}->unit;
say "callback: @{ $shelf->where( if => sub { $_[0]->count > 2 } ) }";
eval { $shelf->where( sub { die "burnt\n" } ); 1 } or print "thrown: $@";
my @shortages = map { my $name = $_; caught( 'Pantry::Error::Shortage', sub { $shelf->take( $name, 5 ) } ) } qw(egg caviar);
my ($bound) = caught( 'Pantry::Error::InvalidValue', sub { $shelf->take( 'egg', count => 0 ) } ) =~ /(at least 1)/;
say 'errors: ', join '; ', @shortages, $bound;
$shelf->save($file);
my $absent = caught( 'Pantry::Error::File', sub { Pantry::Shelf->load("$file.absent") } );
say 'file: ', Pantry::Shelf->load($file), $absent =~ /absent/ ? '; missing' : '; ?';
my $fridge = Pantry::Fridge->new( 2.5, 'door', items => [ [ 'milk', 1 ] ] );
say 'subclass: ', join '; ', Pantry::Cook->new->($fridge), Boiler->new->serve($fridge), $fridge->degrees;

$fridge->degrees(6.5);
say 'attribute: ', $fridge->degrees;
push @{ $fridge->notes }, 'buy milk';
$fridge->prices->{milk} = 90;
my $refusal = caught( 'Pantry::Error::InvalidType', sub { push @{ $fridge->names }, 'tea' } );
say 'live: ', join '; ', $fridge->notes->[0], $fridge->prices->{milk}, $refusal =~ /read-only/ ? 'names are fixed' : '?';
my $boaster = Boaster->new;
$boaster->{word} = 'very';
say 'inherited: ', $boaster->serve($fridge);
$fridge->below($shelf);
$shelf->below($fridge);
my ( $upper, $lower, $cook ) = @{ dclone( [ $fridge, $shelf, $boaster ] ) };
$fridge->label('emptied');
$boaster->{word} = 'hardly';
my $sharing = $upper->below == $lower && $lower->below == $upper ? 'shared' : '?';
say 'copy: ', $upper->label, q{ }, $lower->label, "; $sharing; ", $cook->serve($upper);
( $upper, $lower ) = @{ thaw( freeze( [ $upper, $lower ] ) ) };
say 'bytes: ', $upper->label, q{ }, $upper->notes->[0], $upper->below == $lower ? '; shared' : '; ?';
